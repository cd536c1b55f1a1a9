#include "engine/sync/sources.h"

namespace shardclock::sync {
namespace {

// For this long after a break, the local clock is not assumed to keep within max_drift. By then the exchanges have
// limited its pace about as well as a source's cautious bound does.
constexpr Nanos kProbation = 30 * kSecond;

// A server steps this far forward only on its cluster's word: to count an outage, or to advance a staging timeline.
// Waiting for servers that have died would then leave the game hours or days behind.
constexpr Nanos kLargeStep = 5 * 60 * kSecond;
// The others are asked as soon as one server shows a step, and have at least this long to contradict it. It ends just
// before that server's next reply in a burst.
constexpr Nanos kTimeToContradict = 400 * kMillisecond;

bool on_probation(const Source& source, HostTime now) {
  return source.broke_at() > kNever && now - source.broke_at() < kProbation;
}

}  // namespace

Sources::Sources(size_t count, const TrackerOptions& options, Nanos patience) : ballots_(count), patience_(patience) {
  TrackerOptions each = options;
  each.history = options.history / count;  // Several servers make up for each other.
  sources_.reserve(count);
  for (size_t server = 0; server < count; ++server) sources_.emplace_back(each);
}

Update Sources::add(size_t server, const Exchange& exchange, const CorrectedClock& clock) {
  const Update update = sources_[server].add(exchange, clock);
  if (update.continuity <= Continuity::first) return update;
  last_break_ = sources_[server].newest_limits().local;
  const bool is_news = !large_step_at_ || last_break_ - *large_step_at_ > kTimeToContradict;
  if (update.jump > kLargeStep && is_news && !sources_[server].falseticker) large_step_at_ = last_break_;
  return update;
}

void Sources::suspend() {
  for (Source& source : sources_) source.suspend();
}

void Sources::restart() {
  for (Source& source : sources_) source.restart();
}

void Sources::forget() {
  for (Source& source : sources_) source.forget();
  std::fill(ballots_.begin(), ballots_.end(), Ballot{});
  last_break_ = kNever;
  large_step_at_.reset();
}

bool Sources::have_quorum() const {
  const auto has_estimate = [](const Source& source) { return source.estimate().has_value(); };
  return 2 * static_cast<size_t>(std::count_if(sources_.begin(), sources_.end(), has_estimate)) > size();
}

// Those that have ever answered.
size_t Sources::electorate() const {
  return std::count_if(sources_.begin(), sources_.end(), [](const Source& source) { return source.has_answered(); });
}

size_t Sources::count_agreed() const {
  return std::count_if(ballots_.begin(), ballots_.end(),
                       [](const Ballot& ballot) { return ballot.standing == VoteResult::agreed; });
}

std::optional<Agreement> Sources::hold_vote(HostTime now, const std::optional<Agreement>& own) {
  for (size_t server = 0; server < size(); ++server) {
    const Source& source = sources_[server];
    // A silent server keeps its vote, so that a false one cannot win by outlasting it; but not across a break, which
    // may have been in the local clock.
    const bool is_stale = stale(source, now);
    const bool outdated = (is_stale && source.newest_limits().local < last_break_) || missed_large_step(source, now);
    ballots_[server] = {outdated ? std::nullopt : source.estimate(), source.tracker().timeline(), is_stale};
  }
  const std::optional<Agreement> agreement = vote(ballots_, now);
  if (!agreement) return std::nullopt;
  if (2 * count_agreed() > electorate()) {
    mark_falsetickers(now);
  } else if (own && !minority_may_decide(*agreement, *own)) {
    for (Ballot& ballot : ballots_) ballot.standing = ballot.estimate ? VoteResult::no_majority : VoteResult::silent;
    return std::nullopt;
  }
  return agreement;
}

// It has had its time to answer since another server showed one, and has not.
bool Sources::missed_large_step(const Source& source, HostTime now) const {
  if (!large_step_at_ || source.newest_limits().local >= *large_step_at_) return false;
  return now - *large_step_at_ >= std::max(kTimeToContradict, 2 * source.tracker().median_rtt());
}

// The others are silent. Half of the servers may move the clock, so that one of two can carry on alone; fewer may only
// narrow its bound, or take a large step forward.
bool Sources::minority_may_decide(const Agreement& agreement, const Agreement& own) const {
  if (2 * count_agreed() == electorate()) return true;
  bool is_large_step = agreement.estimate.time - own.estimate.time > kLargeStep;
  for (size_t server = 0; server < size(); ++server) {
    const Source& source = sources_[server];
    if (ballots_[server].standing == VoteResult::agreed) {
      if (source.falseticker) return false;
    } else if (source.has_answered() && !source.falseticker && !missed_large_step(source, own.estimate.local)) {
      is_large_step = false;
    }
  }
  return agreement.timeline == own.timeline && (is_large_step || agreement.estimate.overlaps(own.estimate));
}

// A server that is voted out may only be the first to have seen a break. It is false once a majority has been asked
// since, and has seen none.
void Sources::mark_falsetickers(HostTime now) {
  for (size_t accused = 0; accused < size(); ++accused) {
    Source& source = sources_[accused];
    if (ballots_[accused].standing == VoteResult::agreed) source.falseticker = false;
    if (ballots_[accused].standing <= VoteResult::agreed) continue;
    size_t witnesses = 0;
    for (size_t other = 0; other < size(); ++other) {
      const Source& witness = sources_[other];
      const bool has_looked = witness.asked_at() >= source.broke_at() && witness.tracker().pace().recent().measured();
      if (ballots_[other].standing == VoteResult::agreed && has_looked && !on_probation(witness, now)) ++witnesses;
    }
    if (2 * witnesses > electorate()) source.falseticker = true;
  }
}

Margin Sources::margin_for(const Agreement& own, bool disputed, double pace) const {
  const HostTime now = own.estimate.local;
  Margin margin;
  for (const Source& source : sources_) {
    const bool pace_unknown = pace != 1 || on_probation(source, now);
    if (!(pace_unknown || disputed) || !source.estimate() || stale(source, now)) continue;
    if (source.falseticker || source.tracker().timeline() != own.timeline) continue;
    Margin unknown_pace;
    if (pace_unknown) {
      const PaceRange& paces = source.tracker().pace().recent();
      unknown_pace = {.earlier_growth = std::max(0.0, 1 - paces.least / pace),
                      .later_growth = std::max(0.0, paces.most / pace - 1)};
    }
    Estimate limits = source.newest_limits().at(now);
    unknown_pace.after(now - source.asked_at()).widen(limits);
    unknown_pace.earlier = own.estimate.earliest - limits.earliest;
    unknown_pace.later = limits.latest - own.estimate.latest;
    margin.include(unknown_pace);
  }
  return margin;
}

std::optional<double> Sources::new_pace(size_t server, const Update& update, double pace) const {
  const Tracker& newest = tracker(server);
  const PaceRange recent = newest.pace().recent(), allowed = newest.allowed_paces();
  // A few pauses in a row can pass for a pace on a jittery link. The exchanges after them soon show that it is none.
  const bool refuted = pace != 1 && recent.overlaps(allowed) && !recent.overlaps({pace, pace});
  const auto paces_of = [&](const Tracker& each) { return refuted ? each.pace().recent() : each.pace().overall(); };
  const PaceRange found = paces_of(newest);
  const bool confirmed = refuted || (update.continuity == Continuity::clock_break && newest.pace().confirmed());
  const bool is_wrong = !found.overlaps(allowed);
  if (!(confirmed || found.within(allowed)) || (!is_wrong && pace == 1)) return std::nullopt;

  // It may be the server's clock that is wrong, so the others have their say.
  size_t in_favour = 0, against = 0;
  for (const Source& source : sources_) {
    if (!source.has_answered() || stale(source, sources_[server].newest_limits().local)) continue;
    const PaceRange theirs = paces_of(source.tracker());
    ++(theirs.overlaps(found) && theirs.overlaps(allowed) != is_wrong ? in_favour : against);
  }
  if (in_favour <= against || (is_wrong && 2 * in_favour < electorate())) return std::nullopt;
  return is_wrong ? found.middle() : 1;
}

}  // namespace shardclock::sync
