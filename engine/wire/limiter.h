// A rate limiter in fixed memory.
//
// Each source has a time at which its allowance is whole again; a request pushes that time on by one interval, and
// is over the limit when it lies more than a second ahead. Entries hold the source itself, so nobody pays for another
// source's traffic. A newcomer replaces the entry of its pair that owes less: floods stay remembered however many
// quiet sources pass through, and forgetting a source only ever lets it through.
//
// One IPv6 customer can send from a whole /56 or /48, so those have limits too. That costs a quiet network nothing:
// while a whole /48 stays well within the limit of one source, one entry stands for all of it.
#pragma once

#include "engine/time/time.h"
#include "engine/wire/mix.h"
#include "engine/wire/source.h"

namespace shardclock {

struct RateLimit {
  static constexpr int64_t kDefault = 10'000, kMax = 100'000'000;
  // How many sources' allowances a wider network has. By default a /48 has room for a player in each of its /64s, and
  // no /64 or /56 can use up what the rest of its /48 needs.
  static constexpr uint64_t kSharesOf56 = 2, kSharesOf48 = 4;

  Nanos interval = kSecond / kDefault;  // 0 is no limit.

  static constexpr RateLimit per_second(int64_t requests) { return {kSecond / requests}; }
  static constexpr RateLimit off() { return {0}; }
};

// All zeros is an empty table. One thread uses it.
class Limiter {
 public:
  // `seed` is secret, so that nobody can choose sources that share a pair.
  SHARDCLOCK_INLINE bool admit(uint64_t network, ShardTime now, RateLimit limit, uint64_t seed) {
    const Nanos debt = charge(network & Source::kPrefix48, now, limit.interval, seed);
    if (debt <= kQuietDebt) return true;
    if (Source::is_ipv4(network) ? debt <= kSecond : admit_from_busy_48(network, now, limit, seed)) return true;
    // One in eight passes at random, so that spoofing a victim's address cannot silence the victim.
    return mix_bits(++excess_ ^ seed) >> 61 == 0;
  }

  // The memory that admit() reads first, for a caller that can fetch it early.
  const void* first_read(uint64_t network, uint64_t seed) const {
    return &pairs_[pair_of(network & Source::kPrefix48, seed)];
  }

 private:
  static constexpr int kPairBits = 13;
  // A /48 that owes no more than this is quiet. It adds as much to an IPv6 source's burst.
  static constexpr Nanos kQuietDebt = kSecond / 16;

  struct Entry {
    uint64_t key;
    ShardTime whole_at;
  };
  struct Pair {
    Entry entries[2];
  };

  SHARDCLOCK_INLINE static uint64_t pair_of(uint64_t key, uint64_t seed) {
    return mix_bits(key ^ seed) >> (64 - kPairBits);
  }

  // Narrowest first, so that what one limit refuses costs the wider networks nothing.
  SHARDCLOCK_INLINE bool admit_from_busy_48(uint64_t network, ShardTime now, RateLimit limit, uint64_t seed) {
    const auto interval = static_cast<uint64_t>(limit.interval);
    return fits<64>(network, now, interval, seed) &&
           fits<56>(network & Source::kPrefix56, now, interval / RateLimit::kSharesOf56, seed) &&
           fits<48>(network & Source::kPrefix48, now, interval / RateLimit::kSharesOf48, seed);
  }

  // The prefix's length salts its key, since a network and its first subnet have the same address.
  template <int kLength>
  SHARDCLOCK_INLINE bool fits(uint64_t prefix, ShardTime now, uint64_t interval, uint64_t seed) {
    return charge(prefix ^ mix_bits(seed + kLength), now, static_cast<Nanos>(interval), seed) <= kSecond;
  }

  // Returns what `key` owes with this request. A request that takes it over a second is not charged.
  SHARDCLOCK_INLINE Nanos charge(uint64_t key, ShardTime now, Nanos interval, uint64_t seed) {
    Pair& pair = pairs_[pair_of(key, seed)];
    const bool first = pair.entries[0].key == key, second = pair.entries[1].key == key;
    const Nanos first_owes = owed(pair.entries[0], now), second_owes = owed(pair.entries[1], now);
    // Bitwise, because among many sources a branch here cannot be predicted.
    Entry& entry = pair.entries[(second | ((second_owes < first_owes) & !first)) & 1];
    const Nanos debt = (first_owes * first | second_owes * second) + interval;
    if (debt <= kSecond) entry = {key, now + debt};
    return debt;
  }

  // Stamps can arrive a little out of order, but a debt of two seconds is left over from another timeline.
  SHARDCLOCK_INLINE static Nanos owed(const Entry& entry, ShardTime now) {
    const uint64_t ahead = static_cast<uint64_t>(entry.whole_at.ns) - static_cast<uint64_t>(now.ns);
    return ahead < 2 * kSecond ? static_cast<Nanos>(ahead) : 0;
  }

  Pair pairs_[size_t{1} << kPairBits] = {};
  uint64_t excess_ = 0;
};

}  // namespace shardclock
