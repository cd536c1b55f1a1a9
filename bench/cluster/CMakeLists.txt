if(NOT SHARDCLOCK_SERVER)
  return()
endif()

add_library(cluster_drift MODULE drift.cpp)
set_target_properties(cluster_drift PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
shardclock_compile_settings(cluster_drift)
target_link_libraries(cluster_drift PRIVATE ${CMAKE_DL_LIBS})

add_executable(cluster_watch watch.cpp)
shardclock_compile_settings(cluster_watch)
target_link_libraries(cluster_watch PRIVATE shardclock_static fmt::fmt)

add_custom_target(cluster_bench DEPENDS shardclock_command cluster_drift cluster_watch)
