// The choice of each next rate, and the bound that follows from it.
#pragma once

#include "engine/timeline/publication.h"
#include "engine/timeline/reference.h"

namespace shardclock {

// How far ahead a rate is committed when the daemon may be gone for a while: a restart or an upgrade takes less.
inline constexpr Nanos kLongCommitment = 60 * kSecond;

// A follower's next mapping, which closes half of the gap to its reference in each commitment.
Mapping steered_towards(const Reference& reference, const Mapping& mapping, HostTime now);
// Whether the mapping lies on an exact reference for as far as it is committed.
bool lies_on(const Reference& reference, const Mapping& mapping, HostTime now);

// A root's next mapping, whose rate moves gently to `frequency`. Once it is there, it is committed `commitment` ahead.
Mapping tuned_to(Rate frequency, Nanos commitment, const Mapping& mapping, HostTime now);
// Where a root's time stands: on the mapping, or past the horizon on the line that the floor left.
Line root_line(const Mapping& mapping, HostTime now);

// The mapping that a stopping keeper leaves behind. Nothing while the last change of rate has yet to begin.
std::optional<Mapping> committed_at(Rate rate, const Mapping& mapping, HostTime now);

// Sets the error and its decay, so that the bound holds with no further turn.
void bound_by(const Reference& reference, HostTime now, Publication& publication);
void bound_as_root(Rate max_drift, HostTime now, Publication& publication);

}  // namespace shardclock
