// Every named clock of a host at once, for the commands and the metrics.
#pragma once

#include <vector>

#include "engine/shm/clock_segment.h"
#include "engine/shm/game_segment.h"

namespace shardclock {

struct ClockStatus {
  ClockEntry entry;
  GameResult<NamedReading> reading;
};

// In order of name; none if the segment is of another timeline than `shard`. Throws SystemError if it is damaged.
std::vector<ClockStatus> read_named_clocks(const GameSegment& segment, const ClockReader& shard);

}  // namespace shardclock
