// Votes out false servers by interval intersection.
//
// Every honest bound holds the true time. So if most servers are honest, the true time is a point that most bounds
// hold, and lies between the first such point and the last. A server whose bound misses that span is false.
#pragma once

#include <optional>
#include <span>

#include "engine/sync/estimate.h"

namespace shardclock::sync {

inline constexpr size_t kMaxServers = 16;

// What the vote made of a server. The numbers are those of the C API.
enum class VoteResult : uint8_t { silent, agreed, ahead, behind, other_timeline, no_majority };

inline constexpr std::array kVoteResultNames = {"silent", "agreed", "ahead", "behind", "other_timeline", "no_majority"};

constexpr const char* name(VoteResult result) { return kVoteResultNames[static_cast<size_t>(result)]; }

struct Ballot {
  std::optional<Estimate> estimate;  // Empty: the server does not vote, and does not count towards the majority.
  uint64_t timeline = 0;
  bool stale = false;  // Its bound counts, but its guess only when every other one is stale too.

  // Set by the vote.
  VoteResult standing = VoteResult::silent;
  Nanos distance = 0;  // Its guess less the agreed time, where it is on the agreed timeline.
};

struct Agreement {
  Estimate estimate;  // At the time of the vote, with the median guess of those that agreed.
  uint64_t timeline = 0;
};

// Empty unless more than half of those that vote agree. At most kMaxServers ballots.
std::optional<Agreement> vote(std::span<Ballot> ballots, HostTime now);

}  // namespace shardclock::sync
