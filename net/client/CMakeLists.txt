if(EMSCRIPTEN OR CMAKE_SYSTEM_NAME STREQUAL "WASI") # No UDP there.
  return()
endif()
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
shardclock_library_sources(${sources})
if(WIN32)
  target_link_libraries(shardclock_shared PRIVATE ws2_32)
  target_link_libraries(shardclock_static INTERFACE ws2_32)
elseif(CMAKE_SYSTEM_NAME STREQUAL "Linux") # Names are looked up on a thread.
  target_link_options(shardclock_shared PRIVATE -pthread)
  target_link_options(shardclock_static INTERFACE -pthread)
endif()
