# The extension module, with the library inside it. Only the script `build` asks for it; other builds list it so that
# clang-tidy knows its flags.
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND AND NOT CMAKE_CROSSCOMPILING)
  pkg_check_modules(python QUIET IMPORTED_TARGET python3>=3.11)
endif()
if(NOT python_FOUND)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
add_library(shardclock_python MODULE EXCLUDE_FROM_ALL ${sources})
shardclock_compile_settings(shardclock_python)
shardclock_unity(shardclock_python)
shardclock_link_portably(shardclock_python)
target_compile_definitions(shardclock_python PRIVATE Py_LIMITED_API=0x030b0000) # The stable ABI of Python 3.11.
target_compile_options(shardclock_python PRIVATE -g0 -fno-plt)
target_link_libraries(shardclock_python PRIVATE shardclock_static PkgConfig::python)
# The interpreter supplies Python's own functions.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map)
target_link_options(shardclock_python PRIVATE LINKER:-z,undefs,--version-script=${exports})
set_target_properties(shardclock_python PROPERTIES
  PREFIX "" OUTPUT_NAME _native.abi3 LINK_DEPENDS ${exports} CXX_VISIBILITY_PRESET hidden)
configure_file(METADATA.in METADATA @ONLY)
