# The jar's native library. Only the script `build` asks for it, so other builds need no JDK.
set(SHARDCLOCK_JDK /usr/lib/jvm/default-java CACHE PATH "The JDK whose jni.h the Java binding includes")

add_library(shardclock_jni MODULE EXCLUDE_FROM_ALL jni/natives.cpp $<TARGET_OBJECTS:shardclock_objects>)
shardclock_compile_settings(shardclock_jni)
shardclock_link_portably(shardclock_jni)
target_include_directories(shardclock_jni SYSTEM PRIVATE ${SHARDCLOCK_JDK}/include ${SHARDCLOCK_JDK}/include/linux)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/jni/exports.map)
target_link_options(shardclock_jni PRIVATE LINKER:--version-script=${exports})
set_target_properties(shardclock_jni PROPERTIES LINK_DEPENDS ${exports})
