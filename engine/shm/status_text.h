// Sentences about a host's status that the log, `stats`, `top` and `doctor` share. Each lacks its full stop.
#pragma once

#include <string>

#include "engine/shm/member_status.h"

namespace shardclock::cluster {

std::string describe_debt(Nanos owed);
std::string describe_raw_clock(Rate error);
std::string describe_etcd(const Status& status);
// Why an unsynced host is so, and how far ahead or behind it is if that is the cause.
std::string describe_hold(const Status& status);

}  // namespace shardclock::cluster
