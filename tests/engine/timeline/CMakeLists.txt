if(TARGET shardclock_timeline)
  shardclock_tests(timeline LINK shardclock_timeline)
endif()
