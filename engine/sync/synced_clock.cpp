#include "engine/sync/synced_clock.h"

namespace shardclock::sync {
namespace {

// A correction that contradicts the old bound is a step when it is larger than these. Going back hurts a game more
// than a few seconds at half speed do.
constexpr Nanos kMostSlewedForward = 100 * kMillisecond, kMostSlewedBack = 3 * kSecond;
// How long the first server to answer waits for a majority to check it.
constexpr Nanos kQuorumWait = kSecond;

}  // namespace

SyncedClock::SyncedClock(size_t servers, const TrackerOptions& options, Nanos patience)
    : ballots_(servers), patience_(patience) {
  TrackerOptions each = options;
  each.history = std::min(options.history, 2 * options.history / servers);  // Several servers make up for each other.
  trackers_.reserve(servers);
  for (size_t server = 0; server < servers; ++server) trackers_.emplace_back(each);
}

Update SyncedClock::add(size_t server, const Exchange& exchange, uint32_t term) {
  const Update update = trackers_[server].add(exchange);
  if (update.outcome != Outcome::accepted) return update;
  now_ = std::max(now_, exchange.t4);
  if (!first_exchange_) first_exchange_ = now_;
  if (update.continuity > Continuity::first) last_break_ = exchange.t4;
  if (update.continuity == Continuity::new_timeline) term_ = term;
  if (term > term_ && source_ == Source::servers) last_election_ = now_;
  term_ = std::max(term_, term);
  hold_vote();
  return update;
}

void SyncedClock::hint(ShardTime time, HostTime now) {
  if (has_time() || !in_range(time.ns)) return;
  agreed_ = {.local = now, .time = time, .earliest = time, .latest = time + kMaxRoundTrip, .spread = kDefaultDrift};
  drift_ = 0;
  slew_ = {};
  source_ = Source::hint;
}

void SyncedClock::advance(HostTime now) {
  now_ = std::max(now_, now);
  if (first_exchange_ && source_ != Source::servers) hold_vote();
}

void SyncedClock::lose_time(HostTime now) {
  if (source_ == Source::servers) agreed_.time = time(now_);  // Kept for the size of the step.
  source_ = source_ == Source::servers || source_ == Source::lost ? Source::lost : Source::none;
  for (Tracker& tracker : trackers_) tracker.forget();
  std::fill(ballots_.begin(), ballots_.end(), Ballot{});
  now_ = now;
  last_break_ = last_election_ = HostTime(-kMaxTime);
  first_exchange_.reset();
  disputed_ = false;
}

Shown SyncedClock::read(HostTime now) const {
  const ShardTime shown = time(now);
  const Estimate bound = agreed_.at(now);
  return {shown, std::min(shown, bound.earliest), std::max(shown, bound.latest)};
}

bool SyncedClock::stale(size_t server, HostTime now) const {
  const std::optional<Estimate>& estimate = trackers_[server].estimate();
  return !estimate || now > estimate->local + patience_;
}

void SyncedClock::hold_vote() {
  for (size_t server = 0; server < trackers_.size(); ++server) {
    const std::optional<Estimate>& estimate = trackers_[server].estimate();
    // A silent server keeps its vote, so that a false one cannot win by outlasting it; but not across a break, which
    // may have been in the local clock.
    const bool is_stale = stale(server, now_), outdated = is_stale && estimate && estimate->local < last_break_;
    ballots_[server] = {outdated ? std::nullopt : estimate, trackers_[server].timeline(), is_stale};
  }
  if (awaiting_quorum()) return;
  const std::optional<Agreement> agreement = vote(ballots_, now_);
  disputed_ = !agreement;
  if (agreement) adopt(*agreement);
}

bool SyncedClock::awaiting_quorum() const {
  if (source_ == Source::servers || now_ - *first_exchange_ >= kQuorumWait) return false;
  const auto heard =
      std::count_if(ballots_.begin(), ballots_.end(), [](const Ballot& one) { return one.estimate.has_value(); });
  return 2 * static_cast<size_t>(heard) <= ballots_.size();
}

void SyncedClock::adopt(const Agreement& agreement) {
  const Nanos correction = agreement.estimate.time - (has_time() ? time(now_) : agreed_.time);
  const StepCause cause = step_cause(agreement, correction);
  if (cause != StepCause::none) steps_ = {steps_.count + 1, cause, correction};
  if (source_ == Source::servers && cause == StepCause::none) {
    slew_ = Slew(static_cast<double>(-correction), slew_.speed_after(static_cast<double>(agreed_.elapsed_until(now_))));
  } else {
    slew_ = {};
  }
  agreed_ = agreement.estimate;
  drift_ = to_fraction(agreed_.rate);
  timeline_ = agreement.timeline;
  source_ = Source::servers;
}

StepCause SyncedClock::step_cause(const Agreement& agreement, Nanos correction) const {
  if (source_ == Source::none) return StepCause::none;
  if (source_ == Source::hint) return StepCause::hint_replaced;
  if (agreement.timeline != timeline_) return StepCause::new_timeline;
  // Only a server that admits to a huge error can leave this much to correct inside its bound.
  if (source_ == Source::lost || std::abs(correction) > kMaxRoundTrip) return StepCause::clock_break;
  if (agreed_.at(now_).overlaps(agreement.estimate)) return StepCause::none;
  // A new root carries on from its own reading of the timeline, which may be a little off.
  const Nanos most_forward = now_ - last_election_ < patience_ ? kMostSlewedBack : kMostSlewedForward;
  return correction > most_forward || correction < -kMostSlewedBack ? StepCause::clock_break : StepCause::none;
}

}  // namespace shardclock::sync
