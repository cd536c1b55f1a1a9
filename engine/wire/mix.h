#pragma once

#include "engine/wire/bytes.h"

namespace shardclock {

// A quick hash for tables, whose high bits are the best. The factor is 2^64 over the golden ratio.
SHARDCLOCK_INLINE uint64_t mix_bits(uint64_t word) {
  constexpr uint64_t kOdd = 0x9e37'79b9'7f4a'7c15;
  word = (word ^ word >> 32) * kOdd;
  return (word ^ word >> 29) * kOdd;
}

}  // namespace shardclock
