shardclock_tests(load LABEL system LINK shardclock_load)
