#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/shm/histogram.h"

namespace shardclock {

// Percentiles of any number of delays, in fixed memory. They are rounded up, by less than 1%.
class Latencies {
 public:
  void add(Nanos delay) {
    delay = std::max<Nanos>(delay, 0);
    ++buckets_[Buckets::of(delay)];
    ++count_;
    max_ = std::max(max_, delay);
  }

  // The delay that `share` of all do not exceed; 0 if there are none.
  Nanos percentile(double share) const {
    const auto rank = static_cast<uint64_t>(std::ceil(share * static_cast<double>(count_)));
    uint64_t seen = 0;
    size_t bucket = 0;
    while ((seen += buckets_[bucket]) < rank) ++bucket;
    return std::min(static_cast<Nanos>(Buckets::limit(bucket) - 1), max_);
  }

 private:
  using Buckets = LogBuckets<7>;

  std::array<uint64_t, Buckets::kCount> buckets_ = {};
  uint64_t count_ = 0;
  Nanos max_ = 0;
};

}  // namespace shardclock
