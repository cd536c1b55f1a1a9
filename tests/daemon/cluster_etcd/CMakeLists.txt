shardclock_tests(cluster_etcd LABEL peers LINK shardclock_cluster)
