if(TARGET shardclock_os)
  shardclock_tests(os LINK shardclock_os)
endif()
