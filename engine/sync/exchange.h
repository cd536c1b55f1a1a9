// One request and its reply, and the reasons for which a reply is turned away.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "engine/time/range.h"

namespace shardclock::sync {

inline constexpr Nanos kMaxRoundTrip = 10 * kSecond;
// A game that goes longer than this between frames has stalled.
inline constexpr Nanos kLongestFrame = 250 * kMillisecond;

constexpr bool in_range(int64_t time) { return time >= -kTimeRange && time <= kTimeRange; }
constexpr HostTime clamped(HostTime time) { return HostTime(std::clamp(time.ns, -kTimeRange, kTimeRange)); }

struct Exchange {
  HostTime t1;             // The request left.
  ShardTime t2;            // It arrived.
  ShardTime t3;            // The reply left.
  HostTime t4;             // It arrived.
  Nanos server_error = 0;  // The authority's time is within this of t2 and t3.
  uint64_t timeline = 0;
  Nanos arrival_window = 0;  // The reply may have arrived up to this long before t4.

  constexpr Nanos rtt() const { return (t4 - t1) - (t3 - t2); }
  // Shard time less local time, if the two delays were equal: ((t2 - t1) + (t3 - t4)) / 2, without the large sum.
  constexpr Nanos offset() const { return (t2.ns - t1.ns) - rtt() / 2; }
};

// How a reply ended, in the order of the checks. The numbers are those of the C API.
enum class Outcome : uint8_t {
  accepted,
  malformed,
  bad_mac,
  unknown_nonce,
  duplicate,
  server_unsynced,
  impossible,
  too_late,
  reordered,
};

inline constexpr std::array kOutcomeNames = {"accepted",        "malformed",  "bad_mac",  "unknown_nonce", "duplicate",
                                             "server_unsynced", "impossible", "too_late", "reordered"};

constexpr const char* name(Outcome outcome) { return kOutcomeNames[static_cast<size_t>(outcome)]; }

}  // namespace shardclock::sync
