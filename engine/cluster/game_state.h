// What a host publishes in the game segment, and in which order around each publication of the clock.
#pragma once

#include "engine/replication/notice.h"
#include "engine/replication/replica.h"
#include "engine/shm/game_writer.h"

namespace shardclock::cluster {

// Makes the clocks of `state` stand still through the outages that they have not skipped yet. Says whether there were
// any. Every host does this for itself, since the root may have no majority to do it with.
bool skip_outages(SharedState& state, const std::vector<Outage>& outages);

class GameState {
 public:
  // `floors` are readings that this host may have handed out before its run directory was lost. If the clock's own
  // segment has survived, they are needed only where the game's has not.
  GameState(std::vector<Stamp> floors, bool clock_survived)
      : old_floors_(std::move(floors)), clock_survived_(clock_survived) {}

  // At each turn.
  void update(uint64_t timeline, const Replica& replica, const std::vector<Outage>& outages, bool utc_confirmed,
              HostTime now);

  // Each is called for every copy of the segment.
  void before_clock(GameSegment& segment, const std::function<Reading()>& read_clock) const;
  void after_clock(GameSegment& segment, const std::function<Reading()>& read_clock, ShardTime mark);

  // The most that each clock can read up to the mark, once that is known.
  const std::optional<std::vector<Stamp>>& floors() const { return floors_; }

 private:
  std::vector<Stamp> old_floors_;
  bool clock_survived_;
  SharedState taken_;
  SharedState shared_;  // The same, with the outages skipped.
  std::optional<HostTime> unstored_since_;
  std::vector<Outage> outages_;
  TimelineFacts facts_;
  bool clocks_changed_ = false;
  bool facts_changed_ = false;
  std::optional<std::vector<Stamp>> floors_;
  ShardTime floors_mark_;
};

}  // namespace shardclock::cluster
