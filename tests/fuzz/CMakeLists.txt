# Each .cpp file is a libFuzzer target. tests/fuzz/run makes the build that they need.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(NOT SHARDCLOCK_SERVER)
  return()
endif()
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  # Other builds only list them, for clang-tidy.
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${source})
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(fuzz_${name} PRIVATE shardclock_keys shardclock_named_clocks shardclock_replay shardclock_member -fsanitize=fuzzer)
endforeach()
# The rest of net/http is slow to compile.
target_sources(fuzz_websocket_frames PRIVATE ${PROJECT_SOURCE_DIR}/net/http/frame_reader.cpp)
