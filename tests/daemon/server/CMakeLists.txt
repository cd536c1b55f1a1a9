shardclock_tests(server LABEL system LINK seccomp)
