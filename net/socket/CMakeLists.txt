shardclock_module(socket LINK Threads::Threads)
