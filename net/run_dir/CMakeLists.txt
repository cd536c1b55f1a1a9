shardclock_module(run_dir LINK shardclock_shm shardclock_socket spdlog::spdlog)
