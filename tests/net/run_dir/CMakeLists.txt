shardclock_tests(run_dir LABEL system LINK shardclock_run_dir)
