shardclock_library_sources(key_text.cpp) # A login server reads the token key.
shardclock_module(keys SOURCES key_file.cpp key_history.cpp operator_file.cpp rotation.cpp LINK shardclock_os shardclock_text)
