shardclock_tests(etcd_real LABEL peers LINK shardclock_etcd)
