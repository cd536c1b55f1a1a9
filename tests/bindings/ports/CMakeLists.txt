foreach(program transcript conformance)
  add_executable(${program} ${program}.cpp)
  shardclock_compile_settings(${program})
  target_link_libraries(${program} PRIVATE shardclock_shared)
endforeach()

add_subdirectory(game)
