shardclock_tests(host LABEL peers)
