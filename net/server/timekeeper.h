// Runs the keeper, and on a second thread keeps the record ahead of it, so that a slow disk never delays a publication.
#pragma once

#include "engine/shm/clock_segment.h"
#include "engine/time/system_clock.h"
#include "net/server/settings.h"

namespace shardclock {

class Timekeeper {
 public:
  // On return the record is durable and the clock is published. Throws if the timeline cannot be resumed.
  Timekeeper(const Settings& settings, const OwnedDirectory& state_dir, ClockSegment& segment, const Publication& live,
             CountersSegment& counters);
  Timekeeper(const Settings& settings, const OwnedDirectory& state_dir, ClockSegment& segment, const Publication& live,
             const ServingContext& context, const std::vector<Address>& /*listening*/)
      : Timekeeper(settings, state_dir, segment, live, context.counters) {}

 private:
  void publish();
  void store(const Publication& publication);
  void keep_record_ahead(const StopSignal& stop);

  ClockSegment& segment_;
  CountersSegment& counters_;
  SystemClock clock_;
  const ClockReader reader_;
  DirectoryDisk disk_;
  const Resumption resumption_;
  Keeper keeper_;
  std::atomic<ShardTime> durable_until_;
  std::optional<Worker> keeper_thread_;
  std::optional<Worker> record_thread_;
};

}  // namespace shardclock
