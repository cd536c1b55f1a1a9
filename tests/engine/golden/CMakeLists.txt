shardclock_tests(golden)
