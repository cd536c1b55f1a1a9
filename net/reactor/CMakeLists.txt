shardclock_module(reactor LINK shardclock_socket PkgConfig::liburing spdlog::spdlog)
