#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "engine/time/time.h"

namespace shardclock {

// Percentiles of any number of delays, in fixed memory. They are rounded up, by less than 1%.
class Latencies {
 public:
  void add(Nanos delay) {
    delay = std::max<Nanos>(delay, 0);
    const int shift = std::max(static_cast<int>(std::bit_width(static_cast<uint64_t>(delay))) - kBits - 1, 0);
    ++buckets_[(shift << kBits) + (delay >> shift)];
    ++count_;
    max_ = std::max(max_, delay);
  }

  // The delay that `share` of all do not exceed; 0 if there are none.
  Nanos percentile(double share) const {
    const auto rank = static_cast<uint64_t>(std::ceil(share * static_cast<double>(count_)));
    uint64_t seen = 0;
    int bucket = 0;
    while ((seen += buckets_[bucket]) < rank) ++bucket;
    const int shift = std::max((bucket >> kBits) - 1, 0);
    const uint64_t highest = (static_cast<uint64_t>(bucket - (shift << kBits) + 1) << shift) - 1;
    return std::min(static_cast<Nanos>(highest), max_);
  }

 private:
  static constexpr int kBits = 7;  // Each doubling is cut into 2^kBits buckets.

  std::array<uint64_t, (64 - kBits) << kBits> buckets_ = {};
  uint64_t count_ = 0;
  Nanos max_ = 0;
};

}  // namespace shardclock
