shardclock_tests(cluster_follow LABEL system)
