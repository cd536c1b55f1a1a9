find_package(GTest REQUIRED)
include(GoogleTest)

# A suite from every .cpp file of the folder: shardclock_tests(name [LABEL label] [LINK targets]) makes <name>_tests.
# Labels: `engine` (the default) touches nothing outside its process, `system` uses real sockets and processes,
# and `peers` needs other programs or root, so it runs under `tools/test --all` alone.
function(shardclock_tests name)
  cmake_parse_arguments(arg "" "LABEL" "LINK" ${ARGN})
  if(NOT arg_LABEL)
    set(arg_LABEL engine)
  endif()
  if(NOT SHARDCLOCK_SERVER AND NOT arg_LABEL STREQUAL "engine")
    return()
  endif()
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${name}_tests PRIVATE -Og) # Tests take longer to compile than to run.
  target_link_libraries(${name}_tests PRIVATE ${arg_LINK} shardclock_static GTest::gmock GTest::gtest_main)
  if(NOT arg_LABEL STREQUAL "engine")
    target_link_libraries(${name}_tests PRIVATE shardclock_test_support)
  endif()
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${arg_LABEL} TIMEOUT 300)
endfunction()
