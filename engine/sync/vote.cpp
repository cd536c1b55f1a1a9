#include "engine/sync/vote.h"

#include "engine/sync/recent.h"

namespace shardclock::sync {
namespace {

struct Voter {
  Ballot* ballot;
  Estimate estimate;
};
using Voters = Recent<Voter, kMaxServers>;

bool most_hold(const Voters& voters, uint64_t timeline, ShardTime point) {
  const auto holds = [&](const Voter& voter) {
    return voter.ballot->timeline == timeline && voter.estimate.earliest <= point && point <= voter.estimate.latest;
  };
  return 2 * static_cast<size_t>(std::count_if(voters.begin(), voters.end(), holds)) > voters.size();
}

// From the first point that most bounds hold to the last. Both are ends of some bound.
std::optional<Agreement> majority_span(const Voters& voters) {
  std::optional<Agreement> span;
  for (const auto& [ballot, estimate] : voters) {
    for (const ShardTime end : {estimate.earliest, estimate.latest}) {
      if (!most_hold(voters, ballot->timeline, end)) continue;
      if (!span) span = {{.local = estimate.local, .earliest = end, .latest = end}, ballot->timeline};
      span->estimate.earliest = std::min(span->estimate.earliest, end);
      span->estimate.latest = std::max(span->estimate.latest, end);
    }
  }
  return span;
}

VoteResult standing_of(const Voter& voter, const Agreement& agreement) {
  if (voter.ballot->timeline != agreement.timeline) return VoteResult::other_timeline;
  if (voter.estimate.overlaps(agreement.estimate)) return VoteResult::agreed;
  return voter.estimate.earliest > agreement.estimate.latest ? VoteResult::ahead : VoteResult::behind;
}

// A median, since a false server with a wide bound may have passed the vote.
void fill_guess(const Voters& voters, Estimate& agreed) {
  const bool any_fresh = std::any_of(voters.begin(), voters.end(), [](const Voter& voter) {
    return voter.ballot->standing == VoteResult::agreed && !voter.ballot->stale;
  });
  Recent<int64_t, kMaxServers> times, rates;
  for (const auto& [ballot, estimate] : voters) {
    if (ballot->standing != VoteResult::agreed) continue;
    agreed.spread = std::max(agreed.spread, estimate.spread);
    if (ballot->stale && any_fresh) continue;
    times.push(estimate.time.ns);
    rates.push(estimate.rate.scaled);
  }
  agreed.time = std::clamp(ShardTime(median_of(times)), agreed.earliest, agreed.latest);
  agreed.rate = {median_of(rates)};
}

}  // namespace

std::optional<Agreement> vote(std::span<Ballot> ballots, HostTime now) {
  Voters voters;
  for (Ballot& ballot : ballots) {
    ballot.standing = ballot.estimate ? VoteResult::no_majority : VoteResult::silent;
    ballot.distance = 0;
    if (ballot.estimate) voters.push({&ballot, ballot.estimate->at(now)});
  }
  std::optional<Agreement> agreement = majority_span(voters);
  if (!agreement) return std::nullopt;
  for (const Voter& voter : voters) voter.ballot->standing = standing_of(voter, *agreement);
  fill_guess(voters, agreement->estimate);
  for (const auto& [ballot, estimate] : voters) {
    if (ballot->timeline == agreement->timeline) ballot->distance = estimate.time - agreement->estimate.time;
  }
  return agreement;
}

}  // namespace shardclock::sync
