// The published clock, restated for a few milliseconds on the clock that BPF can read. Freestanding.
#pragma once

#include "engine/wire/bytes.h"
#include "engine/wire/facts.h"

namespace shardclock::xdp {

// CLOCK_BOOTTIME outside any time namespace. It counts a suspend, and the host's NTP daemon slews it.
using BootTime = Instant<struct BootKind>;

// The default value covers no time.
struct Anchor {
  static constexpr Nanos kLife = 10 * kMillisecond, kTolerance = kMicrosecond;

  BootTime from;
  BootTime until;
  ShardTime shard;
  Rate rate;
  BootTime next_line_at;  // Where the mapping goes on to its next line,
  Rate rate_change;       // and what that adds to the rate.
  Rate max_slew;          // The most that a new slew, which the next anchor would be the first to know of, can add.
  ClockFacts facts;

  SHARDCLOCK_INLINE bool covers(BootTime now) const { return now >= from && now < until; }
  SHARDCLOCK_INLINE ShardTime at(BootTime now) const {
    return shard + (now - from) + rate.gain(now - from) +
           (now > next_line_at ? rate_change.gain(now - next_line_at) : 0);
  }
  SHARDCLOCK_INLINE Nanos error_at(BootTime now) const { return facts.error + max_slew.gain(now - from); }
};

}  // namespace shardclock::xdp
