# shardclock@.service, for several realms on one host. It is made from shardclock.service, so that the two are confined
# alike.
set(single ${CMAKE_CURRENT_LIST_DIR}/shardclock.service)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${single})
file(READ ${single} unit)
string(REGEX REPLACE "Description=[^\n]*" "Description=shardclock, the timeline of the realm %i" unit "${unit}")
string(REPLACE "/etc/shardclock/shardclock.toml" "/etc/shardclock/%i.toml" unit "${unit}")
string(REGEX REPLACE "(/var/lib/|/run/|Directory=)shardclock" "\\1shardclock-%i" unit "${unit}")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/shardclock@.service "${unit}")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/shardclock@.service DESTINATION lib/systemd/system ${packaged})
