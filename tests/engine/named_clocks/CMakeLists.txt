if(TARGET shardclock_named_clocks)
  shardclock_tests(named_clocks LINK shardclock_named_clocks shardclock_shm)
endif()
