if(NOT SHARDCLOCK_SERVER)
  return()
endif()

set(object ${CMAKE_CURRENT_BINARY_DIR}/program.bpf.o)
shardclock_bpf_object(${object} program.bpf.cpp)
shardclock_module(xdp SOURCES anchoring.cpp attachment.cpp card.cpp coverage.cpp drivers.cpp forecast.cpp
                              host_network.cpp interface.cpp netlink.cpp program.cpp xdp_path.cpp
                      LINK shardclock_socket PkgConfig::libbpf spdlog::spdlog)
set_source_files_properties(program.cpp PROPERTIES OBJECT_DEPENDS ${object}
                                                   COMPILE_DEFINITIONS SHARDCLOCK_BPF_OBJECT="${object}")
