// Plays a log of exchanges through the client's clock, in constant memory.
#pragma once

#include <functional>
#include <istream>

#include "engine/sync/replay/playback.h"
#include "engine/sync/synced_clock.h"

namespace shardclock::sync {

struct ReplayOptions {
  Nanos every = 250 * kMillisecond;  // From 1 ns to kDay.
  TrackerOptions tracker;
};

using ReplayCounts = std::array<RowCount, kOutcomeNames.size()>;  // By Outcome.

// Calls `show` at each step from the first t4 to the last, with what the replies up to then gave.
// Any bytes are safe: a fault in the log is a std::invalid_argument that names the line.
ReplayCounts replay(std::istream& log, const ReplayOptions& options,
                    const std::function<void(HostTime, const Shown&)>& show);

}  // namespace shardclock::sync
