add_executable(transcript transcript.cpp)
shardclock_compile_settings(transcript)
target_link_libraries(transcript PRIVATE shardclock_shared)

add_subdirectory(game)
