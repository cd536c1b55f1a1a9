shardclock_module(load LINK shardclock_socket)
