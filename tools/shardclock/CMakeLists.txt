file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(shardclock_command ${sources})
set_target_properties(shardclock_command PROPERTIES OUTPUT_NAME shardclock)
shardclock_server_settings(shardclock_command)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -Og) # CLI11 is large, and runs once.
# Every subcommand's file has a kRegistered. In a unity build, this gives each its own name.
set_target_properties(shardclock_command PROPERTIES UNITY_BUILD_UNIQUE_ID kRegistered)
if(NOT SHARDCLOCK_SANITIZE) # Sanitizers bring their own allocator.
  # Before the C library, and kept though nothing names it, so that its malloc is the one found. But after the C++
  # library, whose new throws when memory runs out, where mimalloc's aborts.
  target_link_libraries(shardclock_command PRIVATE -Wl,--push-state,--no-as-needed,-lstdc++ mimalloc -Wl,--pop-state)
endif()
target_link_libraries(shardclock_command PRIVATE shardclock_modules CLI11::CLI11 nlohmann_json::nlohmann_json
                                                 spdlog::spdlog tomlplusplus::tomlplusplus)
install(TARGETS shardclock_command COMPONENT server)
