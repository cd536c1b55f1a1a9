// The pacer's statistics are in milliseconds, as floating point. Points in time stay whole nanoseconds.
#pragma once

#include "engine/time/time.h"

namespace shardclock::netcode {

using Millis = double;

constexpr Millis to_millis(Nanos length) { return static_cast<double>(length) * (1.0 / kMillisecond); }
constexpr Nanos to_nanos(Millis length) { return static_cast<Nanos>(length * kMillisecond); }

// How far the pacer's delay may move, as a share of the time that passes.
inline constexpr double kMaxSlew = 0.1;

// The times that the pacer and the referee work with: 73 years from zero, so that no difference of two overflows.
inline constexpr Nanos kMostTime = Nanos{1} << 61;
constexpr bool usable(ShardTime time) { return time.ns > -kMostTime && time.ns < kMostTime; }

}  // namespace shardclock::netcode
