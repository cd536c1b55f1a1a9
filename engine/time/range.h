// The limits within which sums and differences of times fit in 64 bits.
#pragma once

#include <algorithm>

#include "engine/time/time.h"

namespace shardclock {

// Times within this of zero, 73 years, can be added and subtracted without overflow.
inline constexpr Nanos kTimeRange = Nanos{1} << 61;
constexpr bool in_time_range(int64_t ns) { return ns > -kTimeRange && ns < kTimeRange; }
// Longer ago than any limit on an age.
inline constexpr HostTime kNever{-kTimeRange};

// Whether a time that comes from outside leaves years to run before the end of the range.
constexpr bool has_headroom(Nanos time) {
  constexpr Nanos kLongestTimeline = 60 * 365 * kDay;
  return time > -kLongestTimeline && time < kLongestTimeline;
}

// A wall clock can be set to any year up to 2262. Past this one, 2106, sums with it could overflow.
inline constexpr WallTime kLatestWall{(int64_t{1} << 32) * kSecond};
constexpr WallTime within_range(WallTime wall) { return std::clamp(wall, WallTime(0), kLatestWall); }

}  // namespace shardclock
