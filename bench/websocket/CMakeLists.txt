if(NOT SHARDCLOCK_SERVER)
  return()
endif()

foreach(program generator echo)
  add_executable(websocket_${program} ${program}.cpp)
  shardclock_compile_settings(websocket_${program})
  target_link_libraries(websocket_${program} PRIVATE shardclock_load)
endforeach()

add_custom_target(websocket_bench DEPENDS shardclock_command websocket_generator websocket_echo)
