shardclock_tests(ops LABEL system LINK shardclock_keys)
if(TARGET ops_tests)
  target_sources(ops_tests PRIVATE ${PROJECT_SOURCE_DIR}/tools/shardclock/top_view.cpp
                                   ${PROJECT_SOURCE_DIR}/tools/shardclock/host_problems.cpp)
endif()
