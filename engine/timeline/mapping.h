// The mapping from host time to shard time, and the only three ways to change it.
//
// Time never runs backwards because each mapping is at least its predecessor at every host time from the moment that
// it is made, so it does not matter how late it reaches readers, or whether it does. A mapping is three lines:
//
//         current             pending                floor
//     ───────────────┼───────────────────────┼────────────────────▶ host time
//              pending_from               horizon
//
// Its successor keeps `pending` up to the horizon, as its own `current`, and replaces only the floor, with lines that
// start no lower and rise no slower. It is made only once `pending` has begun, so the line that it drops covers only
// host times that are past, and readers take the clock after they choose a mapping.
#pragma once

#include <algorithm>

#include "engine/time/range.h"

namespace shardclock {

// The most that a keeper may run shard time faster or slower than host time.
inline constexpr Rate kFastestRate = Rate::from_ppm(500), kSlowestRate = Rate::from_ppm(-500);

struct Line {
  HostTime host;
  ShardTime shard;
  Rate rate;

  constexpr ShardTime at(HostTime now) const { return shard + (now - host) + rate.gain(now - host); }

  // A line that goes on from this one. Rounding its anchor down would lose up to a nanosecond at each bend.
  constexpr Line bent(HostTime from, Rate new_rate) const {
    if (new_rate == rate) return *this;
    return {from, shard + (from - host) + rate.gain_rounded_up(from - host), new_rate};
  }

  constexpr bool plausible() const {
    return in_time_range(host.ns) && in_time_range(shard.ns) && !(rate < kSlowestRate) && !(kFastestRate < rate);
  }
};

struct Mapping {
  // How far ahead a rate is committed. A keeper that is later than this leaves time on the floor line for a while.
  static constexpr Nanos kCommitment = 250 * kMillisecond;

  HostTime pending_from;
  HostTime horizon;
  Line lines[3];
  enum { kCurrent, kPending, kFloor };

  // The first mapping of a boot. The floor is low, so that there is room to steer: it can never fall.
  static constexpr Mapping starting(const Line& line, Rate floor = kSlowestRate) {
    const HostTime horizon = line.host + kCommitment;
    return {line.host, horizon, {line, line, line.bent(horizon, std::min(floor, line.rate))}};
  }

  constexpr const Line& line_at(HostTime now) const {
    return lines[now < pending_from ? kCurrent : now < horizon ? kPending : kFloor];
  }
  constexpr ShardTime at(HostTime now) const { return line_at(now).at(now); }
  constexpr Rate pending_rate() const { return lines[kPending].rate; }
  constexpr Rate floor_rate() const { return lines[kFloor].rate; }

  // The successor, which runs at `rate` from this horizon to the next. Until `pending` has begun there is no
  // successor, and this mapping stands.
  constexpr Mapping extended(HostTime now, Rate rate) const {
    if (now < pending_from) return *this;
    const Line next = lines[kFloor].bent(horizon, std::clamp(rate, floor_rate(), kFastestRate));
    const HostTime next_horizon = std::max(now, horizon) + kCommitment;
    return {horizon, next_horizon, {lines[kPending], next, next.bent(next_horizon, floor_rate())}};
  }

  // The same, with `pending` kept up to a later horizon. If the old one has passed, this makes up what the floor lost.
  // The new floor starts exactly on `pending`, so that doing this at every turn gathers no rounding.
  constexpr Mapping prolonged(HostTime until) const {
    constexpr Nanos kRounding = 2;
    Mapping next = *this;
    Line& pending = next.lines[kPending];
    const Rate above_floor{pending.rate.scaled - floor_rate().scaled};
    if (until <= horizon || (above_floor.scaled != 0 && above_floor.gain(until - horizon) < kRounding)) return *this;
    next.horizon = until;
    pending.shard += std::max<Nanos>(lines[kFloor].at(horizon) - pending.at(horizon), 0);
    if (above_floor.scaled != 0) next.lines[kFloor] = {until, pending.at(until), floor_rate()};
    return next;
  }

  // The same, `size` later at every host time. There is no step back.
  constexpr Mapping stepped(Nanos size) const {
    Mapping next = *this;
    for (Line& line : next.lines) line.shard += std::max<Nanos>(size, 0);
    return next;
  }

  // Whether it could have come from a keeper. Stored and shared bytes are checked with this before any arithmetic.
  constexpr bool plausible() const {
    return in_time_range(pending_from.ns) && in_time_range(horizon.ns) && pending_from <= horizon &&
           lines[kCurrent].plausible() && lines[kPending].plausible() && lines[kFloor].plausible();
  }
};

}  // namespace shardclock
