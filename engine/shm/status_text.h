// Sentences about a host's status that the log, `stats`, `top` and `doctor` share. Each lacks its full stop.
#pragma once

#include <string>

#include "engine/time/time.h"

namespace shardclock::cluster {

std::string describe_debt(Nanos owed);
std::string describe_raw_clock(Rate error);

}  // namespace shardclock::cluster
