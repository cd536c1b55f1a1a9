// What readers are told about a timeline, beyond what the clock segment holds.
#pragma once

#include "engine/game/game_clock.h"
#include "engine/game/stamp.h"

namespace shardclock {

struct TimelineFacts {
  uint64_t timeline = 0;
  bool utc_confirmed = false;
  bool staging = false;
  uint64_t parent = 0;  // 0 unless it is a fork.
  ShardTime forked_at;
  Ancestry above_parent;  // The parent's own ancestry, if it was a fork too.

  // Those of a new timeline that is forked from this one at `at`.
  TimelineFacts forked(uint64_t child, ShardTime at, bool child_is_staging) const;
  Ancestry ancestry() const { return parent == 0 ? Ancestry{} : above_parent.forked({parent, forked_at.ns}); }
  bool accepts(Stamp stamp) const { return ancestry().accepts(timeline, stamp); }

  static TimelineFacts from(uint64_t timeline, bool utc_confirmed, bool staging, const Ancestry& ancestry);

  friend bool operator==(const TimelineFacts&, const TimelineFacts&) = default;
};

}  // namespace shardclock
