shardclock_module(server LINK shardclock_cluster shardclock_http shardclock_reactor shardclock_shm shardclock_timeline
                              shardclock_command_socket shardclock_log shardclock_run_dir shardclock_xdp spdlog::spdlog)
