#include "engine/game/timeline_facts.h"

#include <algorithm>

namespace shardclock {

TimelineFacts TimelineFacts::from(uint64_t timeline, bool utc_confirmed, bool staging, const Ancestry& ancestry) {
  TimelineFacts facts{timeline, utc_confirmed, staging, ancestry.forks[0].id, ShardTime(ancestry.forks[0].ns)};
  std::copy(ancestry.forks.begin() + 1, ancestry.forks.end(), facts.above_parent.forks.begin());
  return facts;
}

TimelineFacts TimelineFacts::forked(uint64_t child, ShardTime at, bool child_is_staging) const {
  return from(child, false, child_is_staging, ancestry().forked({timeline, at.ns}));
}

}  // namespace shardclock
