shardclock_tests(xdp_kernel LABEL peers LINK shardclock_keys shardclock_xdp)
