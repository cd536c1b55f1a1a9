// The local clock with a wrong pace taken out, so that the trackers see a clock within their limit of drift.
// Until a wrong pace is found, it is the local clock itself.
#pragma once

#include <algorithm>

#include "engine/sync/exchange.h"

namespace shardclock::sync {

class CorrectedClock {
 public:
  // `local` is in range, and so is the result. It never falls as `local` rises.
  HostTime at(HostTime local) const {
    const Nanos elapsed = local - local_origin_;
    if (pace_ == 1) return clamped(origin_ + elapsed);
    constexpr auto kMostElapsed = static_cast<double>(2 * kTimeRange);
    const double corrected = std::clamp(static_cast<double>(elapsed) * pace_, -kMostElapsed, kMostElapsed);
    return clamped(origin_ + static_cast<Nanos>(corrected));
  }

  Exchange correct(Exchange exchange) const {
    const HostTime earliest_arrival = at(exchange.t4 - exchange.arrival_window);
    exchange.t1 = at(exchange.t1);
    exchange.t4 = at(exchange.t4);
    exchange.arrival_window = exchange.t4 - earliest_arrival;
    return exchange;
  }

  // The local time in which `length` of corrected time passes.
  Nanos local_length(Nanos length) const { return static_cast<Nanos>(static_cast<double>(length) / pace_); }

  double pace() const { return pace_; }
  void set_pace(double pace, HostTime local) {
    origin_ = at(local);
    local_origin_ = local;
    pace_ = pace;
  }

 private:
  HostTime local_origin_;
  HostTime origin_;
  double pace_ = 1;
};

}  // namespace shardclock::sync
