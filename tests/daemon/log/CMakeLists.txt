shardclock_tests(log LABEL system LINK shardclock_log)
