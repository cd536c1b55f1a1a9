// What the keeper publishes, and what a reader makes of it. docs/contributing/segment.md describes the layout.
#pragma once

#include "engine/timeline/mapping.h"
#include "engine/wire/facts.h"

namespace shardclock {

// How trust decays. Readers apply it themselves, so it holds with the keeper dead.
struct Decay {
  static constexpr Nanos kHoldoverAfter = 2 * kSecond;

  HostTime heartbeat;  // When the keeper made the publication.
  Rate drift;          // The error grows this fast from the heartbeat,
  Rate lapse;          // and this much faster past the horizon.

  // Turns the facts at the heartbeat into those at `now`.
  constexpr void apply(HostTime now, HostTime horizon, ClockFacts& facts) const {
    const Nanos age = std::max<Nanos>(now - heartbeat, 0);
    if (drift.scaled != 0) facts.error += drift.gain(age) + 1;
    if (now < horizon && age <= kHoldoverAfter) [[likely]]
      return;
    facts.error += lapse.gain_rounded_up(std::max<Nanos>(now - horizon, 0));
    if (age > kHoldoverAfter && facts.state == State::synced) facts.state = State::holdover;
  }

  constexpr bool plausible() const {
    const auto sound = [](Rate rate) { return !(rate < Rate{}) && rate < Rate::from_ppm(100'000); };
    return in_time_range(heartbeat.ns) && sound(drift) && sound(lapse);
  }
};

struct Publication {
  Mapping mapping;
  Decay decay;
  ClockFacts facts;          // The timeline id is 0 before the first publication.
  ShardTime durable_until;   // After a reboot, time resumes above this.
  uint64_t cycle_scale = 0;  // Host nanoseconds per 2^32 cycles; 0 when the cycle counter is not to be used.
  uint64_t lineage = 0;      // Changes when an operator breaks the order of time on purpose.
  WallTime created;
  Nanos suspended = 0;  // How much of the host's time asleep the mapping includes.

  constexpr bool plausible() const {
    return mapping.plausible() && decay.plausible() && facts.tick_rate.valid() && facts.state <= State::holdover &&
           facts.error >= 0 && in_time_range(facts.error) && in_time_range(facts.utc_offset / 2) &&
           in_time_range(durable_until.ns) && in_time_range(suspended) && cycle_scale < uint64_t{1} << 44;
  }
};

// The clock at one moment. While the state is `unsynced`, the time is for the daemon's own use alone.
struct Reading {
  HostTime host;
  ShardTime time;
  ClockFacts facts;
  ShardTime durable_until;

  constexpr bool has_time() const { return facts.state != State::unsynced; }
  constexpr ShardTime earliest() const { return time - facts.error; }
  constexpr ShardTime latest() const { return time + facts.error; }
  constexpr WallTime wall() const { return WallTime(time.ns + facts.utc_offset); }
};

}  // namespace shardclock
