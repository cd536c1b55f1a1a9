shardclock_tests(sdk LABEL system)
if(NOT TARGET sdk_tests OR SHARDCLOCK_SANITIZE)
  return()
endif()
add_test(NAME Sdk.InstallsAndRefusesToMixKindsOfTime
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installed.sh ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER})
set_tests_properties(Sdk.InstallsAndRefusesToMixKindsOfTime PROPERTIES LABELS system TIMEOUT 300)
