// What readers are told about a timeline, beyond what the clock segment holds.
#pragma once

#include "engine/game/stamp.h"

namespace shardclock {

struct TimelineFacts {
  uint64_t timeline = 0;
  bool utc_confirmed = false;
  bool staging = false;
  Ancestry ancestry;  // Empty unless it is a fork.

  bool accepts(Stamp stamp) const { return ancestry.accepts(timeline, stamp); }
};

}  // namespace shardclock
