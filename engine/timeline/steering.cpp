#include "engine/timeline/steering.h"

#include <cstdlib>

namespace shardclock {
namespace {

// Followers learn of a root's new rate only from the error that it causes, which is about 1 µs for each ppm of a sudden
// change. So a root ignores a change of frequency below the first of these, and makes at most the second at once.
constexpr Rate kDeadband{Rate::from_ppm(1).scaled / 20}, kSmallChange{Rate::from_ppm(1).scaled / 4};
// What a crystal's wander asks for, up to kWander, is made at kGentleRamp a second.
constexpr Rate kWander = Rate::from_ppm(6), kGentleRamp{Rate::from_ppm(1).scaled / 20};
// A larger change, as when NTP first finds the frequency, shrinks with this time constant, at up to kFastestRamp a
// second. So it is within 10 ppm in two minutes, which with a long commitment makes three.
constexpr Nanos kRampTime = 15 * kSecond;
constexpr Rate kFastestRamp = Rate::from_ppm(10);

Rate distance(Rate a, Rate b) { return {std::abs(a.scaled - b.scaled)}; }

// A rate is chosen as late as it can be, from the newest knowledge.
bool next_rate_is_due(const Mapping& mapping, HostTime now) {
  return now >= mapping.pending_from && mapping.horizon - now <= Mapping::kCommitment;
}

Rate moved_towards(Rate from, Rate to, int64_t most) {
  return {from.scaled + std::clamp(to.scaled - from.scaled, -most, most)};
}

Rate ramped(Rate from, Rate to) {
  const Rate change = distance(from, to);
  const Rate each_second =
      kWander < change ? std::min(Rate{change.scaled / (kRampTime / kSecond)}, kFastestRamp) : kGentleRamp;
  return moved_towards(from, to, each_second.scaled * Mapping::kCommitment / kSecond);
}

}  // namespace

// After a late turn the new line starts in the past, and makes up at once what the floor lost.
Mapping steered_towards(const Reference& reference, const Mapping& mapping, HostTime now) {
  constexpr double kMostRate = 0.1;  // Keeps the conversion in range; the mapping has its own limits.
  if (!next_rate_is_due(mapping, now)) return mapping;
  const HostTime meeting = std::max(now, mapping.horizon) + 2 * Mapping::kCommitment;
  const Nanos length = meeting - mapping.horizon;
  const Nanos gain = reference.at(meeting).time - mapping.at(mapping.horizon) - length;
  const double rate = std::clamp(static_cast<double>(gain) / static_cast<double>(length), -kMostRate, kMostRate);
  return mapping.extended(now, sync::to_rate(rate));
}

bool lies_on(const Reference& reference, const Mapping& mapping, HostTime now) {
  constexpr Nanos kClose = 50;  // Far inside the microsecond that followers allow for stamps.
  constexpr Rate kCloseRate = Rate::from_ppm(2);
  const auto close_at = [&](HostTime at) { return std::abs(mapping.at(at) - reference.at(at).time) <= kClose; };
  return reference.exact() && now < mapping.horizon && close_at(now) && close_at(std::max(now, mapping.pending_from)) &&
         close_at(mapping.horizon) && distance(mapping.pending_rate(), reference.estimate.rate) < kCloseRate;
}

Mapping tuned_to(Rate frequency, Nanos commitment, const Mapping& mapping, HostTime now) {
  const Rate rate = mapping.pending_rate(), change = distance(rate, frequency);
  // A ramp needs short commitments. A root that has made a long one keeps to those, and follows wander in small steps.
  const bool committed_long = mapping.horizon - now > 2 * Mapping::kCommitment;
  if ((committed_long ? kWander : kSmallChange) < change) {
    // The time since a missed horizon is made up at the old rate, which the bound promised.
    if (now >= mapping.horizon) return mapping.prolonged(now + Mapping::kCommitment);
    return next_rate_is_due(mapping, now) ? mapping.extended(now, ramped(rate, frequency)) : mapping;
  }
  const bool changes = kDeadband < change && now < mapping.horizon;
  return (changes ? mapping.extended(now, moved_towards(rate, frequency, kSmallChange.scaled)) : mapping)
      .prolonged(now + commitment);
}

Line root_line(const Mapping& mapping, HostTime now) {
  return mapping.lines[now < mapping.pending_from ? Mapping::kCurrent : Mapping::kPending];
}

std::optional<Mapping> committed_at(Rate rate, const Mapping& mapping, HostTime now) {
  const bool begins_soon = now < mapping.pending_from && mapping.pending_from - now <= 2 * Mapping::kCommitment;
  if (rate == mapping.pending_rate()) return mapping.prolonged(now + kLongCommitment);
  if (begins_soon) return std::nullopt;
  return mapping.extended(now, rate).prolonged(now + kLongCommitment);
}

// The mapping may leave the reference's axis at its committed rates, and then at the floor's.
void bound_by(const Reference& reference, HostTime now, Publication& publication) {
  constexpr Nanos kRounding = 8;
  const Mapping& mapping = publication.mapping;
  const sync::Estimate estimate = reference.at(now);
  const ShardTime time = mapping.at(now);
  const Rate axis = reference.axis();
  // Never zero, which says that the mapping is the authority.
  const Rate committed =
      std::max({distance(mapping.line_at(now).rate, axis), distance(mapping.pending_rate(), axis), Rate{1}});
  publication.facts.error = std::max(time - estimate.earliest, estimate.latest - time) + kRounding;
  publication.decay = {.heartbeat = now,
                       .drift = {estimate.spread.scaled + committed.scaled},
                       .lapse = {std::max<int64_t>(distance(mapping.floor_rate(), axis).scaled - committed.scaled, 0)}};
}

// A root is the authority, so it has no error up to its horizon.
void bound_as_root(Rate max_drift, HostTime now, Publication& publication) {
  const Mapping& mapping = publication.mapping;
  publication.facts.error = 0;
  publication.decay = {.heartbeat = now,
                       .lapse = std::max(max_drift, distance(mapping.floor_rate(), mapping.pending_rate()))};
}

}  // namespace shardclock
