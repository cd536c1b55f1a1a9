// The system's clocks, as the UDP helper needs them.
#pragma once

#include "engine/time/time.h"

namespace shardclock::udp {

// Monotonic. It counts sleep, and no NTP daemon slews it.
HostTime local_now();
// What local_now() has added for sleep, where the system tells: it changes when a sleep has been counted.
Nanos time_asleep();
// The clock that stamps datagrams, even where a tester has shifted the one that the program sees.
WallTime wall_now();

}  // namespace shardclock::udp
