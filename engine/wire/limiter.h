// A rate limiter in fixed memory.
//
// Each source has a time at which its allowance is whole again; a request pushes that time on by one interval, and
// is over the limit when it lies more than a second ahead. Entries hold the source itself, so nobody pays for another
// source's traffic. A newcomer replaces the entry of its pair that owes less: floods stay remembered however many
// quiet sources pass through, and forgetting a source only ever lets it through.
#pragma once

#include "engine/time/time.h"
#include "engine/wire/bytes.h"

namespace shardclock {

// Who sent a datagram, and how.
struct Source {
  uint64_t network = 0;  // An IPv4 address or an IPv6 /64.
  bool loopback = false;
  bool to_group = false;  // It was sent to a broadcast or multicast address.

  // The address as it stands in the packet. Its key lies in ::/16, where no IPv6 host is.
  SHARDCLOCK_INLINE static Source ipv4(uint32_t address) {
    return {uint64_t{address} << 32 | 0xffff'0000, (address & 0xff) == 127};
  }

  SHARDCLOCK_INLINE static Source ipv6(const uint8_t* address) {
    const auto prefix = load<uint64_t>(address), rest = load<uint64_t>(address + 8);
    const bool mapped_ipv4 = prefix == 0 && static_cast<uint32_t>(rest) == 0xffff'0000;
    if (mapped_ipv4) return ipv4(static_cast<uint32_t>(rest >> 32));
    return {prefix, prefix == 0 && rest == uint64_t{1} << 56};
  }
};

struct RateLimit {
  static constexpr int64_t kDefault = 10'000, kMax = 100'000'000;

  Nanos interval = kSecond / kDefault;  // 0 is no limit.

  static constexpr RateLimit per_second(int64_t requests) { return {kSecond / requests}; }
  static constexpr RateLimit off() { return {0}; }
};

// All zeros is an empty table. One thread uses it.
class Limiter {
 public:
  // `seed` is secret, so that nobody can choose sources that share a pair.
  SHARDCLOCK_INLINE bool admit(uint64_t network, ShardTime now, RateLimit limit, uint64_t seed) {
    Pair& pair = pairs_[mix(network ^ seed) >> (64 - kPairBits)];
    const bool first = pair.entries[0].network == network, second = pair.entries[1].network == network;
    const bool second_owes_less = owed(pair.entries[1], now) < owed(pair.entries[0], now);
    // Bitwise, because among many sources a branch here cannot be predicted.
    Entry& entry = pair.entries[(second | (second_owes_less & !first)) & 1];
    const Nanos debt = ((first | second) ? owed(entry, now) : 0) + limit.interval;
    if (debt <= kSecond) {
      entry = {network, now + debt};
      return true;
    }
    // One in eight passes at random, so that spoofing a victim's address cannot silence the victim.
    return mix(++excess_ ^ seed) >> 61 == 0;
  }

 private:
  static constexpr int kPairBits = 13;

  struct Entry {
    uint64_t network;
    ShardTime whole_at;
  };
  struct Pair {
    Entry entries[2];
  };

  // Stamps can arrive a little out of order, but a debt of two seconds is left over from another timeline.
  SHARDCLOCK_INLINE static Nanos owed(const Entry& entry, ShardTime now) {
    const uint64_t ahead = static_cast<uint64_t>(entry.whole_at.ns) - static_cast<uint64_t>(now.ns);
    return ahead < 2 * kSecond ? static_cast<Nanos>(ahead) : 0;
  }

  SHARDCLOCK_INLINE static uint64_t mix(uint64_t word) {
    constexpr uint64_t kOdd = 0x9e37'79b9'7f4a'7c15;
    word = (word ^ word >> 32) * kOdd;
    return (word ^ word >> 29) * kOdd;
  }

  Pair pairs_[size_t{1} << kPairBits] = {};
  uint64_t excess_ = 0;
};

}  // namespace shardclock
