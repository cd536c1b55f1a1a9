shardclock_tests(realms LABEL system LINK shardclock_member)
