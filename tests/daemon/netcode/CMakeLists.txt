shardclock_tests(game_server LABEL system)
if(TARGET game_server_tests)
  add_dependencies(game_server_tests two_zones)
endif()
