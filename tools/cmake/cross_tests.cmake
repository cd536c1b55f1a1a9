# What the engine's tests need on another platform, from Debian's packages for this one.

set(INSTALL_GTEST OFF CACHE BOOL "")
add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL)
foreach(library gtest gtest_main gmock)
  target_compile_options(${library} PRIVATE -O0)
endforeach()

# The engine's modules need only libraries of headers, which Debian's cross compilers find in /usr/include.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(build_modules ON)
  foreach(library Boost::headers fmt::fmt nlohmann_json::nlohmann_json)
    add_library(${library} INTERFACE IMPORTED)
  endforeach()
  target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)
endif()
