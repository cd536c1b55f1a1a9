shardclock_module(log LINK spdlog::spdlog Threads::Threads)
