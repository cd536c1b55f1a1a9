if(EMSCRIPTEN OR CMAKE_SYSTEM_NAME STREQUAL "WASI") # No UDP there.
  return()
endif()
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
shardclock_library_sources(${sources})
if(WIN32)
  target_link_libraries(shardclock_shared PRIVATE ws2_32)
  target_link_libraries(shardclock_static INTERFACE ws2_32)
endif()
