# What is installed beside the command, and the Debian packages.

if(NOT CMAKE_CROSSCOMPILING)
  file(GLOB manual CONFIGURE_DEPENDS manual/*)
  add_custom_command(OUTPUT shardclock.1.gz
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/manual/man-page $<TARGET_FILE:shardclock_command> shardclock.1.gz
    DEPENDS shardclock_command ${manual})
  add_custom_target(man_page ALL DEPENDS shardclock.1.gz)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/shardclock.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT server)
endif()
# `sudo cmake --install` leaves a manifest that the build's owner cannot overwrite, and so a later install would fail.
install(CODE "if(NOT CMAKE_INSTALL_COMPONENT)
  file(REMOVE [[${CMAKE_BINARY_DIR}/install_manifest.txt]])
endif()" COMPONENT server)
install(FILES manual/shardclock.bash RENAME shardclock
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT server)

# Only the package has these, so `cmake --install` writes nothing outside its prefix.
set(packaged COMPONENT service EXCLUDE_FROM_ALL)
install(FILES systemd/shardclock.service DESTINATION lib/systemd/system ${packaged})
include(systemd/realm_unit.cmake)
install(FILES systemd/shardclock.toml DESTINATION /etc/shardclock ${packaged})
install(FILES systemd/xdp.conf DESTINATION ${CMAKE_INSTALL_DATADIR}/shardclock ${packaged})

include(${PROJECT_SOURCE_DIR}/tools/cmake/packaging.cmake)
