#pragma once

#include <algorithm>

#include "engine/sync/exchange.h"

namespace shardclock::sync {

// The authority's time at one local time: a best guess, and a bound that holds whatever the delays were.
struct Estimate {
  HostTime local;
  ShardTime time;
  ShardTime earliest;
  ShardTime latest;
  Rate rate;    // Of shard time against the local clock.
  Rate spread;  // How fast each end of the bound moves away.

  // The same knowledge, carried to another local time, earlier or later.
  constexpr Estimate at(HostTime now) const {
    const Nanos elapsed = elapsed_until(now);
    const Nanos growth = spread.gain_rounded_up(elapsed < 0 ? -elapsed : elapsed);
    return {now,   time + elapsed + rate.gain(elapsed), earliest + elapsed - growth, latest + elapsed + growth, rate,
            spread};
  }

  // Held in range, so that no local time can overflow a result.
  constexpr Nanos elapsed_until(HostTime now) const {
    return std::clamp(now, local - kTimeRange / 2, local + kTimeRange / 2) - local;
  }

  // For two estimates at the same local time.
  constexpr bool overlaps(const Estimate& other) const { return earliest <= other.latest && other.earliest <= latest; }
  constexpr void intersect(const Estimate& other) {
    earliest = std::max(earliest, other.earliest);
    latest = std::min(latest, other.latest);
  }
};

inline constexpr double kRateUnit = 0x1p-32;
constexpr double to_fraction(Rate rate) { return static_cast<double>(rate.scaled) * kRateUnit; }
constexpr Rate to_rate(double fraction) { return {static_cast<int64_t>(fraction / kRateUnit)}; }

}  // namespace shardclock::sync
