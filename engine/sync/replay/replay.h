// Plays a log through the client's clock, in constant memory.
#pragma once

#include <functional>
#include <istream>

#include "engine/sync/synced_clock.h"

namespace shardclock::sync {

struct ReplayOptions {
  // Rows are put in order of t4, if none is further than this from its place.
  static constexpr size_t kMostRowsOutOfOrder = 4096;
  // A longer silence is a mistyped t4, and would print without end.
  static constexpr int64_t kMostStepsBetweenRows = 10'000'000;

  Nanos every = 250 * kMillisecond;  // From 1 ns to kDay.
  TrackerOptions tracker;
};

struct RowCount {
  uint64_t rows = 0;
  uint64_t first_line = 0;
};
using ReplayCounts = std::array<RowCount, kOutcomeNames.size()>;  // By Outcome.

// Calls `show` at each step from the first t4 to the last, with what the replies up to then gave.
// Any bytes are safe: a fault in the log is a std::invalid_argument that names the line.
ReplayCounts replay(std::istream& log, const ReplayOptions& options,
                    const std::function<void(HostTime, const Shown&)>& show);

}  // namespace shardclock::sync
