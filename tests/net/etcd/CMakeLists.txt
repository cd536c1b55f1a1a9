shardclock_tests(etcd LABEL system LINK shardclock_etcd)
add_subdirectory(real)
