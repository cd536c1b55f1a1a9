// Places a kernel's stamp, which is wall time, between two moments at which the wall clock and another were both read.
//
// The wall clock's lead over the other changes with every slew and step. Between two readings that are close together
// it is taken to lie between its values at those two.
#pragma once

#include <algorithm>
#include <optional>

#include "engine/time/time.h"

namespace shardclock {

template <class Time>
struct ClockPair {
  Time time;
  WallTime wall;

  constexpr Nanos wall_lead() const { return wall.ns - time.ns; }
};

// The earliest that a stamp from between the two can mean. Each pair's `time` must have been read before its `wall`.
// Nothing for a stamp from outside that time, which is from another wall clock than the caller's.
template <class Time>
constexpr std::optional<Time> earliest_between(ClockPair<Time> before, WallTime stamp, ClockPair<Time> after) {
  const Time earliest(stamp.ns - std::max(before.wall_lead(), after.wall_lead()));
  return earliest < before.time || earliest > after.time ? std::nullopt : std::optional(earliest);
}

}  // namespace shardclock
