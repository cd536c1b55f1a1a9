shardclock_tests(game_reader LABEL system LINK shardclock_named_clocks nlohmann_json::nlohmann_json)
if(NOT TARGET game_reader_tests OR SHARDCLOCK_SANITIZE)
  return()
endif()
add_test(NAME Sdk.TheSamplesInTheDocsRun
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/samples.sh $<TARGET_FILE:shardclock_command>
                 $<TARGET_FILE:shardclock_static> ${CMAKE_CXX_COMPILER})
set_tests_properties(Sdk.TheSamplesInTheDocsRun PROPERTIES LABELS system TIMEOUT 300)
