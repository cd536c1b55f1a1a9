shardclock_tests(resolver LABEL system LINK shardclock_socket)
