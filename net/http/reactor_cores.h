#pragma once

#include "engine/shm/stats.h"

namespace shardclock {

// The cores that reactors have been pinned to so far.
inline std::vector<int> reactor_cores(const CountersSegment& counters) {
  std::vector<int> cores;
  for (const RowStats& row : read_stats(counters).rows) {
    if (row.core != CounterRow::kNoCore) cores.push_back(row.core);
  }
  return cores;
}

}  // namespace shardclock
