shardclock_module(http LINK shardclock_shm shardclock_socket shardclock_text Boost::headers spdlog::spdlog)

if(SHARDCLOCK_SERVER)
  # There only if engine/sdk/js/build has been run on this build folder.
  install(DIRECTORY ${PROJECT_BINARY_DIR}/share/shardclock/demo DESTINATION share/shardclock COMPONENT server OPTIONAL)
endif()
