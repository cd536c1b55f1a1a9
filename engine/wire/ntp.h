// NTPv4 server mode (RFC 5905), serving the UTC view of the timeline.
#pragma once

#include "engine/wire/bytes.h"
#include "engine/wire/facts.h"

namespace shardclock::ntp {

inline constexpr size_t kSize = 48;
inline constexpr uint8_t kSymmetricActiveMode = 1, kSymmetricPassiveMode = 2, kClientMode = 3, kServerMode = 4;
inline constexpr uint8_t kUnsyncedLeap = 3;
inline constexpr uint8_t kPrecision = static_cast<uint8_t>(-20);  // 2^-20 s: stamps are within 1 µs of the clock.

// Byte offsets.
inline constexpr size_t kStratumAt = 1, kDispersionAt = 8, kReferenceAt = 16, kOriginAt = 24, kReceiveAt = 32,
                        kTransmitAt = 40;

SHARDCLOCK_INLINE uint8_t version(uint8_t first_byte) { return first_byte >> 3 & 7; }
SHARDCLOCK_INLINE uint8_t mode(uint8_t first_byte) { return first_byte & 7; }

// Windows asks as a symmetric peer unless it is told otherwise. It is answered like a client, and never listened to.
SHARDCLOCK_INLINE bool is_request(uint8_t first_byte) {
  return mode(first_byte) == kClientMode || mode(first_byte) == kSymmetricActiveMode;
}

// Seconds since 1900 in 32.32 fixed point. The seconds wrap on 2036-02-07; clients work out the era themselves.
SHARDCLOCK_INLINE uint64_t timestamp(ShardTime time, Nanos utc_offset) {
  constexpr uint64_t kNanosFrom1900To1970 = uint64_t{2'208'988'800} * kSecond;
  const uint64_t ns = static_cast<uint64_t>(time.ns) + static_cast<uint64_t>(utc_offset) + kNanosFrom1900To1970;
  const uint64_t seconds = ns / kSecond;
  constexpr uint64_t kFractionPerNs = 9'223'372'037;  // 2^63 / 10^9, rounded up: a second division would cost more.
  return seconds << 32 | (ns - seconds * kSecond) * kFractionPerNs >> 31;
}

// The root dispersion in 2^-16 s, rounded up: the bound, and how far the root may be from UTC.
SHARDCLOCK_INLINE uint32_t dispersion(const ClockFacts& facts) {
  constexpr uint64_t kUnit = kSecond >> 16;
  const uint64_t units = static_cast<uint64_t>(facts.error) / kUnit + 1 + facts.utc_error;
  return units > 0x7fff'ffff ? 0x7fff'ffff : static_cast<uint32_t>(units);
}

// As it stands in the packet.
SHARDCLOCK_INLINE uint32_t reference_id(const ClockFacts& facts) {
  constexpr uint32_t kLocl = 0x4c'43'4f'4c, kInit = 0x54'49'4e'49;
  if (facts.state == State::unsynced) return kInit;
  return facts.hops == 0 && facts.stratum == kLocalStratum ? kLocl : facts.root;
}

// Writes kSize bytes. The server echoes `transmit` in the origin field, so it serves as a nonce.
SHARDCLOCK_INLINE void write_request(uint8_t* out, uint64_t transmit) {
  for (size_t at = 0; at < kSize; at += 8) store<uint64_t>(out + at, 0);
  out[0] = 4 << 3 | kClientMode;
  store(out + kTransmitAt, transmit);
}

// Writes kSize bytes. `head` and `origin` are the request's first word and its transmit field, as they arrived.
SHARDCLOCK_INLINE void write_reply(uint8_t* out, uint64_t head, uint64_t origin, ShardTime t2, ShardTime t3,
                                   const ClockFacts& facts) {
  // An advanced staging timeline's UTC is days off, and no NTP client may set its clock by it.
  const bool has_time = facts.state != State::unsynced && facts.advanced == 0;
  const uint64_t leap = has_time ? static_cast<uint8_t>(facts.leap) : kUnsyncedLeap;
  const uint64_t stratum = has_time ? facts.stratum : 0;
  constexpr uint64_t kModeVersionAndPoll = 0xff'00'3f;
  static_assert(kServerMode == kClientMode + 1 && kSymmetricPassiveMode == kSymmetricActiveMode + 1);
  store(out, ((head & kModeVersionAndPoll) + 1) | leap << 6 | stratum << 8 | uint64_t{kPrecision} << 24);
  store(out + kDispersionAt, __builtin_bswap32(dispersion(facts)) | uint64_t{reference_id(facts)} << 32);
  // The lowest bit keeps a stamp from being zero, which means "unknown", at the instant that the era rolls over.
  const uint64_t receive = has_time ? timestamp(t2, facts.utc_offset) | 1 : 0;
  const uint64_t transmit = has_time ? timestamp(t3, facts.utc_offset) | 1 : 0;
  // The start of the second: in the same era as the other stamps, for old clients that compare them unsigned.
  store(out + kReferenceAt, __builtin_bswap64(receive & 0xffff'ffff'0000'0001));
  store(out + kOriginAt, origin);
  store(out + kReceiveAt, __builtin_bswap64(receive));
  store(out + kTransmitAt, __builtin_bswap64(transmit));
}

}  // namespace shardclock::ntp
