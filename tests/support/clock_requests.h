// An operator's requests of the named clocks, for tests and benchmarks.
#pragma once

#include "engine/game/named/clock_request.h"

namespace shardclock::test {

inline ClockRequest create_clock(const std::string& name, ClockDowntime downtime = ClockDowntime::count) {
  return {.name = name, .downtime = downtime, .id = std::hash<std::string>()(name) | 1};
}
inline ClockRequest pause_clock(const std::string& name, std::optional<Nanos> in = {}) {
  return {.action = ClockRequest::Action::pause, .name = name, .in = in};
}
inline ClockRequest resume_clock(const std::string& name, std::optional<Nanos> in = {}) {
  return {.action = ClockRequest::Action::resume, .name = name, .in = in};
}
inline ClockRequest set_rate(const std::string& name, GameRate rate, std::optional<Nanos> in = {}) {
  return {.action = ClockRequest::Action::rate, .name = name, .in = in, .rate = rate};
}
inline ClockRequest remove_clock(const std::string& name) {
  return {.action = ClockRequest::Action::remove, .name = name};
}

}  // namespace shardclock::test
