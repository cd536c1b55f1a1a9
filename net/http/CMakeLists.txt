shardclock_module(http LINK shardclock_shm shardclock_socket shardclock_text Boost::headers spdlog::spdlog)

if(SHARDCLOCK_SERVER AND NOT SHARDCLOCK_SANITIZE)
  # These run for every ping, so they are optimised more than the rest of the folder.
  set_source_files_properties(frame_reader.cpp websocket.cpp websocket_server.cpp PROPERTIES
                              SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
endif()
if(SHARDCLOCK_SERVER)
  # There only if engine/sdk/js/build has been run on this build folder.
  install(DIRECTORY ${PROJECT_BINARY_DIR}/share/shardclock/demo DESTINATION share/shardclock COMPONENT server OPTIONAL)
endif()
