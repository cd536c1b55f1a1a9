# It also builds by itself, against an installed shardclock.
cmake_minimum_required(VERSION 3.21)
project(game_loop LANGUAGES CXX)
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  return()
endif()
if(NOT TARGET shardclock::shardclock)
  find_package(shardclock REQUIRED)
endif()

add_executable(game_loop game_loop.cpp)
target_compile_features(game_loop PRIVATE cxx_std_17)
target_link_libraries(game_loop PRIVATE shardclock::shardclock)
