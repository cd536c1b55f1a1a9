// SipHash-2-4 (Aumasson and Bernstein), with 64-bit and 128-bit results.
#pragma once

#include "engine/wire/bytes.h"

namespace shardclock {

// Sixteen bytes, as two little-endian words.
struct SipKey {
  uint64_t low = 0;
  uint64_t high = 0;
};

// Feed it whole words with add(); `tail` holds the last 0 to 7 bytes of a message of `size` bytes.
template <bool kWide>
class SipHasher {
 public:
  SHARDCLOCK_INLINE explicit SipHasher(const SipKey& key)
      : v0_(key.low ^ 0x736f6d6570736575),
        v1_(key.high ^ 0x646f72616e646f6d ^ (kWide ? 0xee : 0)),
        v2_(key.low ^ 0x6c7967656e657261),
        v3_(key.high ^ 0x7465646279746573) {}

  SHARDCLOCK_INLINE void add(uint64_t word) {
    v3_ ^= word;
    round();
    round();
    v0_ ^= word;
  }

  SHARDCLOCK_INLINE auto finish(uint64_t size, uint64_t tail = 0) {
    add(size << 56 | tail);
    v2_ ^= kWide ? 0xee : 0xff;
    const uint64_t low = squeeze();
    if constexpr (kWide) {
      v1_ ^= 0xdd;
      return SipKey{low, squeeze()};
    } else {
      return low;
    }
  }

 private:
  SHARDCLOCK_INLINE static uint64_t rotate(uint64_t word, int bits) { return word << bits | word >> (64 - bits); }

  SHARDCLOCK_INLINE void round() {
    v0_ += v1_;
    v1_ = rotate(v1_, 13) ^ v0_;
    v0_ = rotate(v0_, 32);
    v2_ += v3_;
    v3_ = rotate(v3_, 16) ^ v2_;
    v0_ += v3_;
    v3_ = rotate(v3_, 21) ^ v0_;
    v2_ += v1_;
    v1_ = rotate(v1_, 17) ^ v2_;
    v2_ = rotate(v2_, 32);
  }

  SHARDCLOCK_INLINE uint64_t squeeze() {
    round();
    round();
    round();
    round();
    return v0_ ^ v1_ ^ v2_ ^ v3_;
  }

  uint64_t v0_, v1_, v2_, v3_;
};

// The 64-bit hash of these words, in order.
template <class... Words>
SHARDCLOCK_INLINE uint64_t siphash(const SipKey& key, Words... words) {
  SipHasher<false> hasher(key);
  (hasher.add(words), ...);
  return hasher.finish(8 * sizeof...(words));
}

// A key derived one way from `key` and these words.
template <class... Words>
SHARDCLOCK_INLINE SipKey derive_key(const SipKey& key, Words... words) {
  SipHasher<true> hasher(key);
  (hasher.add(words), ...);
  return hasher.finish(8 * sizeof...(words));
}

}  // namespace shardclock
