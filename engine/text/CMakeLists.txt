shardclock_module(text)
