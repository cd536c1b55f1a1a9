// The upper half of a 128-bit product, which takes one instruction on a 64-bit processor.
#pragma once

#include <cstdint>

namespace shardclock {

// Long multiplication, for processors with 32-bit words. No sum here exceeds 64 bits.
constexpr uint64_t upper_product_by_halves(uint64_t a, uint64_t b) {
  const uint64_t a_low = a & UINT32_MAX, a_high = a >> 32, b_low = b & UINT32_MAX, b_high = b >> 32;
  const uint64_t first = a_high * b_low + (a_low * b_low >> 32);
  const uint64_t second = a_low * b_high + (first & UINT32_MAX);
  return a_high * b_high + (first >> 32) + (second >> 32);
}

constexpr uint64_t upper_product(uint64_t a, uint64_t b) {
#ifdef __SIZEOF_INT128__
  return static_cast<uint64_t>(static_cast<unsigned __int128>(a) * b >> 64);
#else
  return upper_product_by_halves(a, b);
#endif
}

}  // namespace shardclock
