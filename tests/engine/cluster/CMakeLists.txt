shardclock_tests(cluster LINK shardclock_member)
# Every seed spends its time here.
set_source_files_properties(promises.cpp world.cpp PROPERTIES COMPILE_OPTIONS -O2)
