# A program of its own, because it replaces malloc, as the sanitizers also do.
if(NOT SHARDCLOCK_SANITIZE)
  shardclock_tests(allocation LABEL system LINK shardclock_reactor)
endif()
