shardclock_module(socket LINK shardclock_log Threads::Threads)
