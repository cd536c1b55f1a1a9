shardclock_tests(reactor LABEL system LINK shardclock_reactor)
