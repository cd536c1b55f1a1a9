if(SHARDCLOCK_SERVER AND NOT SHARDCLOCK_SANITIZE)
  add_test(NAME Layers.EachFolderIncludesOnlyThoseBeneathIt COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check)
  set_tests_properties(Layers.EachFolderIncludesOnlyThoseBeneathIt PROPERTIES LABELS engine)
endif()
