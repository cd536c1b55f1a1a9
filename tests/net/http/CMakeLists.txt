shardclock_tests(http LABEL system LINK shardclock_http)
