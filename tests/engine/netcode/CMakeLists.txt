shardclock_tests(netcode)
