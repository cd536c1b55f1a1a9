# How the project's folders become targets.

if(SHARDCLOCK_SANITIZE)
  add_compile_options(-fsanitize=${SHARDCLOCK_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SHARDCLOCK_SANITIZE})
endif()

# Adds every folder under `parent` that has a CMakeLists.txt.
function(shardclock_add_folders parent)
  file(GLOB lists CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${parent}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# Include paths and warnings for the product's source.
function(shardclock_compile_settings target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/engine/sdk/include)
  target_compile_definitions(${target} PRIVATE SHARDCLOCK_VERSION="${PROJECT_VERSION}")
  if(NOT MSVC)
    # Designated initializers leave fields to their defaults on purpose.
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
                                             $<$<BOOL:${SHARDCLOCK_WERROR}>:-Werror>)
  endif()
endfunction()

# Under SHARDCLOCK_UNITY, compiles a target as one file. So no two of its files may define one name, even privately.
function(shardclock_unity target)
  if(NOT SHARDCLOCK_UNITY OR WIN32) # The macros of windows.h would reach every file.
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  # GCC takes the included sources for headers.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()

# From version 13, GCC's -O2 implies target options, and a precompiled header is refused where those differ.
if(PROJECT_IS_TOP_LEVEL AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    add_compile_options(-munroll-only-small-loops -mvzeroupper) # Both are harmless below -O2.
  else()
    set(CMAKE_PCH_WARN_INVALID OFF) # Such files just compile more slowly.
  endif()
endif()

# GCC spends a tenth of its time collecting garbage, unless it may first use this much memory, in KiB.
if(PROJECT_IS_TOP_LEVEL)
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=524288>)
endif()

# Makes shardclock_<name>_header, which precompiles tools/cmake/precompiled/<header>.h for other targets to reuse.
function(shardclock_precompile name header)
  set(target shardclock_${name}_header)
  add_library(${target} OBJECT ${PROJECT_SOURCE_DIR}/tools/cmake/precompiled/empty.cpp)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE ${ARGN})
  target_precompile_headers(${target} PRIVATE <tools/cmake/precompiled/${header}.h>)
endfunction()

# Code with no loop over packets or clock reads is optimised less, and compiles sooner. The first folders work at each
# of the keeper's turns, or wait for the kernel; the others at a start, at a command or once a second.
set(warm_folders engine/cluster engine/replication net/http net/socket)
set(cold_folders engine/game/named engine/keys engine/os engine/text net/cluster net/command net/etcd net/log
                 net/run_dir net/server net/xdp tools/shardclock)

# Settings for a module of the server, or for the command.
function(shardclock_server_settings target)
  shardclock_compile_settings(${target})
  shardclock_unity(${target})
  if(SHARDCLOCK_SERVER)
    target_precompile_headers(${target} REUSE_FROM shardclock_server_header)
  endif()
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  if(folder IN_LIST warm_folders AND NOT SHARDCLOCK_SANITIZE)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  elseif(folder IN_LIST cold_folders AND NOT SHARDCLOCK_SANITIZE)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Og>)
  endif()
endfunction()

# Adds sources to libshardclock, which needs only the standard library.
function(shardclock_library_sources)
  target_sources(shardclock_objects PRIVATE ${ARGN})
endfunction()

# A part of the server: shardclock_module(name [SOURCES files] [LINK targets]) makes shardclock_<name>.
# Without SOURCES it takes every .cpp file of the folder.
function(shardclock_module name)
  cmake_parse_arguments(arg "" "" "SOURCES;LINK" ${ARGN})
  if(NOT build_modules)
    return()
  endif()
  if(NOT arg_SOURCES)
    file(GLOB arg_SOURCES CONFIGURE_DEPENDS *.cpp)
  endif()
  add_library(shardclock_${name} STATIC ${arg_SOURCES})
  shardclock_server_settings(shardclock_${name})
  target_link_libraries(shardclock_${name} PUBLIC shardclock_static fmt::fmt ${arg_LINK})
  target_link_libraries(shardclock_modules INTERFACE shardclock_${name})
endfunction()
add_library(shardclock_modules INTERFACE)

# Compiles freestanding C++ to a BPF object in the current binary folder.
function(shardclock_bpf_object output source)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${SHARDCLOCK_BPF_COMPILER} -target bpf -mcpu=v3 -std=c++20 -O2 -g -ffreestanding -fno-exceptions -fno-rtti
            -Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${SHARDCLOCK_WERROR}>:-Werror>
            -I${PROJECT_SOURCE_DIR} ${ARGN} -MD -MF ${output}.d -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${output}
    DEPENDS ${source}
    DEPFILE ${output}.d
    COMMAND_EXPAND_LISTS)
endfunction()
