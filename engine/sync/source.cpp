#include "engine/sync/source.h"

namespace shardclock::sync {
namespace {

// A clock a little beyond max_drift carries the truth out of the tracker's bound long before an exchange can miss that
// bound. So the bound that a player gets lets old exchanges age this many times faster. A clock that is further off
// still breaks the tracker within a few exchanges of leaving it.
constexpr int64_t kCaution = 5;
constexpr Rate kMostSpread = to_rate(0.5);

}  // namespace

Update Source::add(const Exchange& exchange, const CorrectedClock& clock) {
  if (!in_range(exchange.t1.ns) || !in_range(exchange.t4.ns)) return {Outcome::impossible};
  const Exchange corrected = clock.correct(exchange);
  const Update update = tracker_.add(corrected, exchange);
  if (update.outcome != Outcome::accepted) return update;

  const Estimate before = cautious_bound_.at(corrected.t4);
  cautious_bound_ = newest_limits_ = tracker_.limits_of(corrected);
  cautious_bound_.spread = std::min(Rate{kCaution * newest_limits_.spread.scaled}, kMostSpread);
  if (update.continuity == Continuity::continued) cautious_bound_.intersect(before);
  if (update.continuity == Continuity::clock_break) broke_at_ = corrected.t4;
  asked_at_ = corrected.t1;
  has_answered_ = true;
  suspended_ = false;
  return update;
}

void Source::forget() {
  tracker_.forget();
  asked_at_ = broke_at_ = kNever;
  has_answered_ = falseticker = false;
}

std::optional<Estimate> Source::estimate() const {
  std::optional<Estimate> estimate = tracker_.estimate();
  if (!estimate || suspended_) return std::nullopt;
  estimate->earliest = cautious_bound_.earliest;
  estimate->latest = cautious_bound_.latest;
  return estimate;
}

}  // namespace shardclock::sync
