#pragma once

#include <string>

namespace shardclock {

// Sends lines such as "READY=1" to systemd, as sd_notify(3) describes. Does nothing under any other parent.
void notify_service_manager(const std::string& lines);
// "RELOADING=1", with the stamp that Type=notify-reload wants.
void notify_reloading();

}  // namespace shardclock
