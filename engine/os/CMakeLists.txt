if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  shardclock_library_sources(directories.cpp)
endif()
shardclock_module(os SOURCES disk.cpp)
