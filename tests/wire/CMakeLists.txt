shardclock_tests(wire)
