if(NOT SHARDCLOCK_SERVER)
  return()
endif()

shardclock_bpf_object(feeder.bpf.o feeder.bpf.cpp)
add_executable(xdp_bench main.cpp feeder.bpf.o)
set_source_files_properties(feeder.bpf.o PROPERTIES HEADER_FILE_ONLY ON) # Built, but not linked.
shardclock_compile_settings(xdp_bench)
target_compile_definitions(xdp_bench PRIVATE FEEDER_BPF="${CMAKE_CURRENT_BINARY_DIR}/feeder.bpf.o")
target_link_libraries(xdp_bench PRIVATE shardclock_xdp)
