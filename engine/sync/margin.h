#pragma once

#include <algorithm>

#include "engine/sync/estimate.h"

namespace shardclock::sync {

// What is added to each end of a bound while the local clock may not be keeping time.
struct Margin {
  // For a jump of unknown size: about nine years, which leaves room for sums.
  static constexpr Nanos kUnlimited = kTimeRange / 8;

  Nanos earlier = 0;
  Nanos later = 0;
  // What each gains in a unit of time.
  double earlier_growth = 0;
  double later_growth = 0;

  bool empty() const { return earlier == 0 && later == 0 && earlier_growth == 0 && later_growth == 0; }

  Margin after(Nanos elapsed) const {
    const auto grown = [&](Nanos size, double growth) {
      const double gain = growth * static_cast<double>(std::max<Nanos>(0, elapsed));
      return std::min(size, kUnlimited) + static_cast<Nanos>(std::min(gain, static_cast<double>(kUnlimited)));
    };
    return {grown(earlier, earlier_growth), grown(later, later_growth), earlier_growth, later_growth};
  }

  void widen(Estimate& bound) const {
    bound.earliest = bound.earliest - earlier;
    bound.latest += later;
  }

  void include(const Margin& other) {
    *this = {std::max(earlier, other.earlier), std::max(later, other.later),
             std::max(earlier_growth, other.earlier_growth), std::max(later_growth, other.later_growth)};
  }
};

}  // namespace shardclock::sync
