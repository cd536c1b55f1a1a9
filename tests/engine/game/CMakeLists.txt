shardclock_tests(game)
