// The pacer's statistics are in milliseconds, as floating point. Points in time stay whole nanoseconds.
#pragma once

#include "engine/time/range.h"

namespace shardclock::netcode {

using Millis = double;

constexpr Millis to_millis(Nanos length) { return static_cast<double>(length) * (1.0 / kMillisecond); }
constexpr Nanos to_nanos(Millis length) { return static_cast<Nanos>(length * kMillisecond); }

// How far the pacer's delay may move, as a share of the time that passes.
inline constexpr double kMaxSlew = 0.1;

// Whether the pacer and the referee can work with a time.
constexpr bool usable(ShardTime time) { return in_time_range(time.ns); }

}  // namespace shardclock::netcode
