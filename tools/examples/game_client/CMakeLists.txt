# It also builds by itself, against an installed shardclock.
cmake_minimum_required(VERSION 3.21)
project(game_client LANGUAGES CXX)
if(NOT TARGET shardclock::shardclock)
  find_package(shardclock REQUIRED)
endif()

add_executable(game_client game_client.cpp)
target_compile_features(game_client PRIVATE cxx_std_17)
target_link_libraries(game_client PRIVATE shardclock::shardclock)
