// The requests that the benchmark shares with feeder.bpf.cpp. Freestanding.
#pragma once

#include "engine/wire/bytes.h"

namespace shardclock::xdp_bench {

// As on the testbed. Each has an address and a session of its own, and asks in turn.
inline constexpr uint32_t kPlayers = 131'072;

// Room for the longest request over IPv4. What follows a shorter one counts as Ethernet's padding.
struct Request {
  uint64_t words[16];
};

}  // namespace shardclock::xdp_bench
