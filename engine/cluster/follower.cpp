#include "engine/cluster/follower.h"

#include <functional>

namespace shardclock::cluster {
namespace {

using Voters = sync::Recent<Upstream*, kMaxUpstreams>;
static_assert(kMaxUpstreams <= sync::kMaxServers);

// A host with no time waits this long after the first offer, so that the slower upstreams have their say.
constexpr Nanos kSettle = 300 * kMillisecond;

// Gives `standing` to the voters that match, and takes them out.
template <class Match>
void dismiss(Voters& voters, Standing standing, Match&& match) {
  for (size_t i = voters.size(); i-- > 0;) {
    if (!match(*voters[i])) continue;
    voters[i]->standing = standing;
    voters.erase(i);
  }
}

template <class Match>
size_t count(const Voters& voters, Match&& match) {
  return std::count_if(voters.begin(), voters.end(), [&](const Upstream* voter) { return match(*voter); });
}

Standing standing_of(sync::VoteResult verdict) {
  switch (verdict) {
    case sync::VoteResult::agreed: return Standing::agreed;
    case sync::VoteResult::ahead: return Standing::ahead;
    case sync::VoteResult::behind: return Standing::behind;
    case sync::VoteResult::other_timeline: return Standing::other_root;
    default: return Standing::no_majority;
  }
}

Standing standing_against(const Reference& reference, const Upstream& upstream, HostTime now) {
  const sync::Estimate own = reference.at(now), theirs = upstream.estimate()->at(now);
  return theirs.overlaps(own) ? Standing::agreed : theirs.time > own.time ? Standing::ahead : Standing::behind;
}

// Sets the voters' standings. `witness`, if any, breaks a tie.
std::optional<sync::Agreement> hold_vote(const Voters& voters, HostTime now, const Reference& witness = {}) {
  // Bounds on different roots' times cannot be compared, so to the vote each root is a timeline.
  sync::Recent<sync::Ballot, kMaxUpstreams> ballots;
  for (const Upstream* voter : voters) ballots.push({voter->estimate(), voter->facts().root});
  std::optional<sync::Agreement> agreement = sync::vote({ballots.begin(), ballots.size()}, now);
  if (!agreement && witness && !ballots.full()) {
    ballots.push({witness.at(now), witness.facts.root});
    agreement = sync::vote({ballots.begin(), ballots.size()}, now);
  }
  for (size_t i = 0; i < voters.size(); ++i) voters[i]->standing = standing_of(ballots[i].standing);
  return agreement;
}

// A host with no timeline takes that of most upstreams.
void keep_common_timeline(Voters& voters) {
  uint64_t common = 0;
  for (const Upstream* voter : voters) {
    const uint64_t timeline = voter->facts().timeline;
    const auto shares = [&](const Upstream& other) { return other.facts().timeline == timeline; };
    if (2 * count(voters, shares) > voters.size()) common = timeline;
  }
  dismiss(voters, common == 0 ? Standing::no_majority : Standing::other_timeline,
          [&](const Upstream& voter) { return voter.facts().timeline != common; });
}

// One that lost a vote does not become right when the others fall silent. A root is right by definition.
void drop_convicts(Voters& voters, HostTime now, const Reference& reference) {
  for (Upstream* voter : voters) {
    if (!voter->conviction) continue;
    const bool comparable = reference && rank_of(voter->facts()) == rank_of(reference.facts);
    if (!comparable || standing_against(reference, *voter, now) == Standing::agreed) voter->conviction.reset();
  }
  for (const Standing side : {Standing::ahead, Standing::behind}) {
    dismiss(voters, side, [&](const Upstream& voter) { return voter.conviction == side; });
  }
}

void convict_losers(const Voters& voters) {
  for (Upstream* voter : voters) {
    const bool lost = voter->standing == Standing::ahead || voter->standing == Standing::behind;
    if (lost && voter->facts().hops > 0) voter->conviction = voter->standing;
  }
}

Voters nearest_agreed(const Voters& voters) {
  Voters nearest;
  for (Upstream* voter : voters) {
    if (voter->standing != Standing::agreed) continue;
    if (!nearest.empty() && voter->facts().hops < nearest[0]->facts().hops) nearest.clear();
    if (nearest.empty() || voter->facts().hops == nearest[0]->facts().hops) nearest.push(voter);
  }
  return nearest;
}

}  // namespace

void Follower::set_upstreams(const std::vector<std::string>& addresses, HostTime now) {
  std::erase_if(upstreams_, [&](const Upstream& upstream) {
    return std::find(addresses.begin(), addresses.end(), upstream.address()) == addresses.end();
  });
  for (const std::string& address : addresses) {
    const auto same = [&](const Upstream& upstream) { return upstream.address() == address; };
    if (upstreams_.size() < kMaxUpstreams && std::none_of(upstreams_.begin(), upstreams_.end(), same)) {
      upstreams_.emplace_back(address, options_.tracker, now);
    }
  }
}

void Follower::receive(const Packet& packet, HostTime arrived) {
  for (Upstream& upstream : upstreams_) {
    const Upstream::Receipt receipt = upstream.receive(packet, session_, arrived);
    if (receipt == Upstream::Receipt::not_mine) continue;
    // The clock that broke may be this host's, and then the others' estimates are wrong too.
    if (receipt == Upstream::Receipt::clock_break) {
      for (Upstream& each : upstreams_) each.hurry();
    }
    return;
  }
}

void Follower::forget(HostTime now) {
  for (Upstream& upstream : upstreams_) upstream.forget(now);
  confirmed_at_ = HostTime(-kTimeRange);
  synced_at_ = now;
  hearing_since_.reset();
}

std::optional<Reference> Follower::choose(HostTime now, const Position& position) {
  const Reference& own = position.reference;
  if (position.serving && own.facts.state == State::synced) synced_at_ = now;
  Voters voters = screen(now, position);
  hearing_since_ = voters.empty() ? std::nullopt : std::optional(hearing_since_.value_or(now));
  if (position.timeline == 0) keep_common_timeline(voters);
  keep_best_claim(voters, position);
  if (voters.empty()) return std::nullopt;
  if (position.leading && rank_of(voters[0]->facts()) == rank_of(own.facts)) {
    for (Upstream* voter : voters) voter->standing = standing_against(own, *voter, now);
    return std::nullopt;
  }

  drop_convicts(voters, now, own);
  const auto is_synced = [](const Upstream& voter) { return voter.facts().state == State::synced; };
  if (count(voters, is_synced) > 0) dismiss(voters, Standing::holdover, std::not_fn(is_synced));
  if (voters.empty() || !hold_vote(voters, now, own)) return std::nullopt;
  convict_losers(voters);

  const Voters sources = nearest_agreed(voters);
  if (sources.empty() || (!position.serving && now - *hearing_since_ < kSettle)) return std::nullopt;
  if (may_follow(sources[0]->facts(), now, position)) return adopt(sources, now);
  // Fellow members poll each other by design, so there it is no fault.
  const Standing refusal = !options_.elected        ? Standing::loop
                           : is_synced(*sources[0]) ? Standing::agreed
                                                    : Standing::holdover;
  dismiss(voters, refusal, [](const Upstream& voter) { return voter.standing == Standing::agreed; });
  return std::nullopt;
}

Voters Follower::screen(HostTime now, const Position& position) {
  Voters voters;
  std::optional<uint8_t> nearest_idle;
  for (Upstream& upstream : upstreams_) {
    upstream.standing = admit(upstream, now, position);
    if (upstream.standing == Standing::agreed) voters.push(&upstream);
    if (upstream.answers(now)) nearest_idle = std::min(nearest_idle.value_or(kMaxStratum), upstream.facts().hops);
  }
  idle_hops_ = nearest_idle && !options_.elected ? std::min<uint8_t>(*nearest_idle + 1, kMaxStratum) : 0;
  return voters;
}

Standing Follower::admit(const Upstream& upstream, HostTime now, const Position& position) const {
  const ClockFacts& facts = upstream.facts();
  const bool foreign = position.timeline != 0 && facts.timeline != 0 && facts.timeline != position.timeline;
  if (foreign && upstream.answers(now)) return Standing::other_timeline;
  if (const Standing condition = upstream.condition(now); condition != Standing::agreed) return condition;
  if (options_.tick_rate && *options_.tick_rate != facts.tick_rate) return Standing::other_tick_rate;
  if (facts.root == options_.host && !position.leading) return options_.elected ? Standing::old_term : Standing::loop;
  return Standing::agreed;
}

// Elected roots that share a term are told apart by id, so that one of them yields. Others are left to the vote.
void Follower::keep_best_claim(Voters& voters, const Position& position) const {
  const auto claim = [&](const ClockFacts& facts) { return options_.elected ? rank_of(facts) : Rank{facts.term, 0}; };
  Rank best = position.serving || position.leading ? claim(position.reference.facts) : Rank{};
  for (const Upstream* voter : voters) best = std::max(best, claim(voter->facts()));
  dismiss(voters, Standing::old_term, [&](const Upstream& voter) { return claim(voter.facts()) < best; });
}

bool Follower::may_follow(const ClockFacts& source, HostTime now, const Position& position) const {
  const ClockFacts& own = position.reference.facts;
  if (!position.serving || source.hops < own.hops || source.term > own.term) return true;
  if (source.root != own.root) return options_.elected || source.state == State::synced;
  return source.state == State::synced && now - synced_at_ > kPatience;
}

std::optional<Reference> Follower::adopt(const Voters& sources, HostTime now) {
  const std::optional<sync::Agreement> agreement = hold_vote(sources, now);
  if (!agreement) return std::nullopt;
  Reference reference{agreement->estimate};
  HostTime heard = confirmed_at_;
  for (Upstream* source : sources) {
    if (source->standing != Standing::agreed) continue;
    source->standing = Standing::followed;
    if (!reference) reference.facts = source->facts();
    heard = std::max(heard, source->accepted_at());
  }
  ++reference.facts.hops;
  ++reference.facts.stratum;
  // A tracker follows a clock that is far off its rate. A mapping cannot, so its bound need only say so.
  constexpr Rate kWildest = Rate::from_ppm(40'000);
  reference.estimate.rate = std::clamp(reference.estimate.rate, kSlowestRate, kFastestRate);
  reference.estimate.spread = std::min(reference.estimate.spread, kWildest);
  if (reference.facts.state == State::synced) confirmed_at_ = heard;
  return reference;
}

}  // namespace shardclock::cluster
