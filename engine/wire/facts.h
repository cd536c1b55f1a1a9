#pragma once

#include "engine/time/ticks.h"

namespace shardclock {

inline constexpr uint8_t kMaxStratum = 15;
// The stratum of a root whose host is not synchronised to UTC.
inline constexpr uint8_t kLocalStratum = 10;

// What a server says about its clock, besides the time. The segment holds it in this layout.
struct ClockFacts {
  uint64_t timeline = 0;
  Nanos utc_offset = 0;  // Wall time less shard time.
  Nanos error = 0;       // The authority's time is within this of the stamps.
  TickRate tick_rate;
  uint32_t root = 0;       // The id of the host that is the authority.
  uint32_t term = 0;       // 0 for a lone root.
  uint16_t utc_error = 0;  // How far the root's wall clock may be from UTC, in 2^-16 s.
  State state = State::unsynced;
  Leap leap = Leap::none;
  uint8_t stratum = 0;
  uint8_t hops = 0;      // 0 on the root.
  uint8_t advanced = 0;  // 1 on a staging timeline whose UTC has been moved. Replies do not carry it.
  uint8_t unused = 0;
};

}  // namespace shardclock
