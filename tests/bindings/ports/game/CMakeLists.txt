# A game written in C. By itself it fetches shardclock from GAME_FETCH, a git URL, or else finds an installed copy.
cmake_minimum_required(VERSION 3.21)
project(game LANGUAGES C CXX)

if(GAME_FETCH)
  include(FetchContent)
  FetchContent_Declare(shardclock GIT_REPOSITORY ${GAME_FETCH} GIT_TAG main)
  FetchContent_MakeAvailable(shardclock)
elseif(NOT TARGET shardclock::shardclock)
  find_package(shardclock REQUIRED)
endif()

add_executable(game game.c)
target_link_libraries(game PRIVATE shardclock::shardclock)
add_executable(static_game game.c)
target_link_libraries(static_game PRIVATE shardclock::static)
