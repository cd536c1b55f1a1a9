shardclock_tests(client LABEL system LINK shardclock_replay nlohmann_json::nlohmann_json)
if(TARGET client_tests)
  add_dependencies(client_tests game_client)
endif()
