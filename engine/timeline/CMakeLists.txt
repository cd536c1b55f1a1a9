shardclock_module(timeline LINK shardclock_os shardclock_text shardclock_time Boost::headers)
