// Keeps the published clock: as a lone root, or as a member of a cluster.
#pragma once

#include "engine/shm/clock_segment.h"
#include "net/server/settings.h"

namespace shardclock {

namespace cluster {
class Membership;
}

class Timekeeper {
 public:
  // On return the clock is published, and a lone root's record is durable. Throws if the timeline cannot be resumed.
  Timekeeper(const Settings& settings, const OwnedDirectory& state_dir, ClockSegment& segment, const Publication& live,
             const ServingContext& context, const std::vector<Address>& listening);
  ~Timekeeper();

 private:
  class LoneRoot;

  DirectoryDisk disk_;
  std::unique_ptr<LoneRoot> lone_root_;
  std::unique_ptr<cluster::Membership> membership_;
};

}  // namespace shardclock
