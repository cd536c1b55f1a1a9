if(NOT SHARDCLOCK_SERVER)
  return()
endif()
find_package(benchmark REQUIRED)

# One program for each NAME_bench.cpp.
file(GLOB suites CONFIGURE_DEPENDS *_bench.cpp)
foreach(suite IN LISTS suites)
  get_filename_component(name ${suite} NAME_WE)
  add_executable(${name} ${suite})
  shardclock_compile_settings(${name})
  # The shared library comes first, so that the C API is timed as a game server calls it.
  target_link_libraries(${name} PRIVATE shardclock_shared shardclock_modules benchmark::benchmark_main)
endforeach()
