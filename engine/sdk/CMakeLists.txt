file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  list(FILTER sources EXCLUDE REGEX "/reader[a-z_]*\\.cpp$") # Shared memory is for the hosts that run the server.
endif()
shardclock_library_sources(${sources})

if(PROJECT_IS_TOP_LEVEL AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_subdirectory(java)
  add_subdirectory(python)
endif()
