#include "engine/shm/clock_status.h"

#include <algorithm>

namespace shardclock {

std::vector<ClockStatus> read_named_clocks(const GameSegment& segment, const ClockReader& shard) {
  if (!segment.describes(shard.read().facts.timeline)) return {};
  std::vector<ClockStatus> clocks;
  for (const Seqlock<ClockEntry>& lock : segment.clocks) {
    const ClockEntry entry = lock.load_or_empty();
    if (entry.id == 0) continue;
    if (!entry.clock() || !is_clock_name(entry.name())) throw SystemError(EPROTO, describe(GameError::no_segment));
    clocks.push_back({entry, read_named_clock(lock, entry.id, [&] { return shard.now(); })});
  }
  std::ranges::sort(clocks, {}, [](const ClockStatus& clock) { return clock.entry.name(); });
  return clocks;
}

}  // namespace shardclock
