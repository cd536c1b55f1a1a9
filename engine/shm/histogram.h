// The buckets of the t3−t2 histogram: four to each doubling, from 256 ns up. Freestanding, for XDP.
#pragma once

#include <stddef.h>

#include "engine/time/time.h"

namespace shardclock {

// The last bucket, from 3.2 s, holds everything longer too.
inline constexpr size_t kHistogramBuckets = 96;

constexpr size_t histogram_bucket(Nanos length) {
  if (length < 256) return 0;
  const int doublings = 63 - 8 - __builtin_clzll(static_cast<uint64_t>(length));
  const size_t bucket = 1 + 4 * doublings + (length >> (doublings + 6) & 3);
  return bucket < kHistogramBuckets ? bucket : kHistogramBuckets - 1;
}

// Every length in a bucket is below this.
constexpr Nanos histogram_limit(size_t bucket) { return static_cast<Nanos>(4 + bucket % 4) << (6 + bucket / 4); }

}  // namespace shardclock
