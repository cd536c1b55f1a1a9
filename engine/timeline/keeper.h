// The keeper: the only writer of the clock. It turns samples of the host's clocks into publications.
#pragma once

#include "engine/time/jump_detector.h"
#include "engine/timeline/host_watch.h"
#include "engine/timeline/publication.h"

namespace shardclock {

struct KeeperOptions {
  Nanos jump_threshold = kDefaultJumpThreshold;
  Rate max_drift = kDefaultDrift;
  uint32_t host = 0;  // This host's id. 0: a lone root goes by the id that it resumed with.
};

// What the keeper has met since it started. The counters segment holds it in this layout.
struct KeeperEvents {
  uint64_t backward_jumps = 0;  // Host time stepped back, and that was absorbed.
  uint64_t forward_jumps = 0;   // More than 2 s passed between two turns: a suspend, or a paused daemon.
  uint64_t wall_jumps_backward = 0;
  uint64_t wall_jumps_forward = 0;
  WallJump last_wall_jump;
};

// The rate that a lone root keeps for a boot.
Rate host_rate(const HostNtp& ntp);

// Keeps the mapping true across a break in host time, and counts the break.
void absorb(const HostChange& change, HostTime now, Mapping& mapping, KeeperEvents& events);
void count_wall_jump(const std::optional<WallJump>& jump, KeeperEvents& events);
// What a root says of UTC, at shard time `time`.
void describe_wall(const ClockSample& now, ShardTime time, ClockFacts& facts);

class Keeper {
 public:
  // How often to call turn(): several times within Mapping::kCommitment.
  static constexpr Nanos kPeriod = 50 * kMillisecond;

  // `start` comes from resume().
  Keeper(const Publication& start, const KeeperOptions& options);

  // The next publication of a lone root. `durable_until` is the mark of the last record that reached the disk.
  const Publication& turn(const ClockSample& now, ShardTime durable_until);

  const KeeperEvents& events() const { return events_; }

 private:
  KeeperOptions options_;
  Publication publication_;
  HostWatch watch_;
  JumpDetector jumps_;
  KeeperEvents events_;
};

}  // namespace shardclock
