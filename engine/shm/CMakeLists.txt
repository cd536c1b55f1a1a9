if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  shardclock_library_sources(segment.cpp clock_segment.cpp)
endif()
shardclock_module(shm SOURCES stats.cpp)
