// The three kinds of time, which do not convert into each other, and rates. Freestanding: it also compiles to BPF.
#pragma once

#include <stdint.h>

namespace shardclock {

// A length of time.
using Nanos = int64_t;
inline constexpr Nanos kMicrosecond = 1'000;
inline constexpr Nanos kMillisecond = 1'000'000;
inline constexpr Nanos kSecond = 1'000'000'000;
inline constexpr Nanos kHour = 3600 * kSecond;
inline constexpr Nanos kDay = 24 * kHour;

template <class Kind>
struct Instant {
  int64_t ns = 0;

  constexpr Instant() = default;
  constexpr explicit Instant(int64_t since_epoch) : ns(since_epoch) {}

  constexpr Instant& operator+=(Nanos length) { return *this = *this + length; }
  friend constexpr Instant operator+(Instant at, Nanos length) { return Instant(at.ns + length); }
  friend constexpr Instant operator-(Instant at, Nanos length) { return Instant(at.ns - length); }
  friend constexpr Nanos operator-(Instant a, Instant b) { return a.ns - b.ns; }
  // Spelled out because <compare> is not there when compiling to BPF.
  friend constexpr bool operator==(Instant a, Instant b) { return a.ns == b.ns; }
  friend constexpr bool operator<(Instant a, Instant b) { return a.ns < b.ns; }
  friend constexpr bool operator>(Instant a, Instant b) { return a.ns > b.ns; }
  friend constexpr bool operator<=(Instant a, Instant b) { return a.ns <= b.ns; }
  friend constexpr bool operator>=(Instant a, Instant b) { return a.ns >= b.ns; }
};

// CLOCK_MONOTONIC_RAW less any time-namespace offset; for a client, its local clock. It means nothing in another boot.
using HostTime = Instant<struct HostKind>;
// Time since the timeline was created.
using ShardTime = Instant<struct ShardKind>;
// UTC since 1970. It may jump.
using WallTime = Instant<struct WallKind>;

// How much faster one clock runs than another, in units of 2^-32: zero is the same speed. Within ±0.5.
struct Rate {
  int64_t scaled = 0;

  static constexpr Rate from_ppm(int64_t ppm) { return {ppm * (int64_t{1} << 32) / 1'000'000}; }

  // What the faster clock gains in `elapsed`, rounded down. Exact for any length and either sign, in 64 bits.
  constexpr Nanos gain(Nanos elapsed) const {
    return (elapsed >> 32) * scaled + (((elapsed & 0xffff'ffff) * scaled) >> 32);
  }
  constexpr Nanos gain_rounded_up(Nanos elapsed) const { return -Rate{-scaled}.gain(elapsed); }

  friend constexpr bool operator==(Rate a, Rate b) { return a.scaled == b.scaled; }
  friend constexpr bool operator<(Rate a, Rate b) { return a.scaled < b.scaled; }
};

// Bounds assume that a crystal is within this of the authority's.
inline constexpr Rate kDefaultDrift = Rate::from_ppm(200);

// How far a reading can be trusted. The numbers are those of the wire, the segment and the C API.
enum class State : uint8_t { unsynced = 0, synced = 1, holdover = 2 };

constexpr const char* name(State state) {
  return state == State::synced ? "synced" : state == State::holdover ? "holdover" : "unsynced";
}

// NTP's warning of a leap second at the end of the day.
enum class Leap : uint8_t { none = 0, insert = 1, remove = 2 };

}  // namespace shardclock
