// Histograms of lengths of time, whose buckets widen with the length. Freestanding, for XDP.
#pragma once

#include <stddef.h>

#include "engine/time/time.h"

namespace shardclock {

// Each doubling is cut into 2^kBits equal buckets, and the shortest lengths have a bucket each.
template <int kBits>
struct LogBuckets {
  static constexpr size_t kCount = size_t{64 - kBits} << kBits;

  static constexpr size_t of(uint64_t length) {
    const int shift = 63 - kBits - __builtin_clzll(length | uint64_t{1} << kBits);
    return (static_cast<size_t>(shift) << kBits) + (length >> shift);
  }

  // Every length in a bucket is below this.
  static constexpr uint64_t limit(size_t bucket) {
    const size_t doubling = bucket >> kBits, shift = doubling == 0 ? 0 : doubling - 1;
    return uint64_t{bucket - (shift << kBits) + 1} << shift;
  }
};

// The t3−t2 histogram has four buckets to each doubling. The first holds everything under 256 ns, and the last, from
// 3.2 s, everything longer.
using DwellBuckets = LogBuckets<2>;
inline constexpr Nanos kFirstHistogramLimit = 256;
inline constexpr size_t kHistogramBuckets = 96, kFirstDwellBucket = DwellBuckets::of(kFirstHistogramLimit - 1);

constexpr size_t histogram_bucket(Nanos length) {
  if (length < kFirstHistogramLimit) return 0;
  const size_t bucket = DwellBuckets::of(length) - kFirstDwellBucket;
  return bucket < kHistogramBuckets ? bucket : kHistogramBuckets - 1;
}

constexpr Nanos histogram_limit(size_t bucket) {
  return static_cast<Nanos>(DwellBuckets::limit(bucket + kFirstDwellBucket));
}

}  // namespace shardclock
