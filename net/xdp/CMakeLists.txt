if(NOT SHARDCLOCK_SERVER)
  return()
endif()

set(object ${CMAKE_CURRENT_BINARY_DIR}/program.bpf.o)
shardclock_bpf_object(${object} program.bpf.cpp)
shardclock_module(xdp SOURCES anchoring.cpp interface.cpp program.cpp veth.cpp xdp_path.cpp
                      LINK shardclock_socket PkgConfig::libbpf spdlog::spdlog)
set_source_files_properties(program.cpp PROPERTIES OBJECT_DEPENDS ${object}
                                                   COMPILE_DEFINITIONS SHARDCLOCK_BPF_OBJECT="${object}")
