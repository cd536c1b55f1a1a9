#include "engine/game/timeline_facts.h"

#include "engine/game/compact.h"

namespace shardclock {

TimelineFacts TimelineFacts::from(uint64_t timeline, bool utc_confirmed, bool staging, const Ancestry& ancestry) {
  TimelineFacts facts{timeline, utc_confirmed, staging, ancestry.forks[0].id, ShardTime(ancestry.forks[0].ns)};
  std::copy(ancestry.forks.begin() + 1, ancestry.forks.end(), facts.above_parent.forks.begin());
  return facts;
}

TimelineFacts TimelineFacts::forked(uint64_t child, ShardTime at, bool child_is_staging) const {
  return from(child, false, child_is_staging, ancestry().forked({timeline, at.ns}));
}

std::vector<uint8_t> TimelineFacts::encode() const {
  CompactWriter out;
  out.number(timeline);
  out.number(utc_confirmed ? 1 : 0);
  out.number(staging ? 1 : 0);
  out.ancestry(ancestry());
  return out.take();
}

GameResult<TimelineFacts> TimelineFacts::decode(std::span<const uint8_t> bytes) {
  CompactReader in(bytes);
  const uint64_t timeline = in.number();
  const bool utc_confirmed = in.flag();
  const bool staging = in.flag();
  return in.finish(from(timeline, utc_confirmed, staging, in.ancestry()));
}

}  // namespace shardclock
