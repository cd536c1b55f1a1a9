shardclock_tests(sync)
