shardclock_module(replay)
