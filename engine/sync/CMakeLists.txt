file(GLOB sources CONFIGURE_DEPENDS *.cpp)
shardclock_library_sources(${sources})
if(NOT MSVC)
  # Without fused multiply-adds, the filter's arithmetic is the same on every processor. The other two options change no
  # result, and let its loops be vectorised.
  target_compile_options(shardclock_objects PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math)
endif()
add_subdirectory(replay)
