// What the keeper says of itself. The counters segment holds it in this layout.
#pragma once

#include "engine/time/jump_detector.h"

namespace shardclock {

// What the keeper has met since it started.
struct KeeperEvents {
  uint64_t backward_jumps = 0;  // Host time stepped back, and that was absorbed.
  uint64_t forward_jumps = 0;   // More than 2 s passed between two turns: a suspend, or a paused daemon.
  uint64_t wall_jumps_backward = 0;
  uint64_t wall_jumps_forward = 0;
  WallJump last_wall_jump;
  uint64_t steps = 0;  // Of shard time, and their sum.
  Nanos stepped = 0;
  uint64_t root_changes = 0;
};

// Why a host is unsynced.
enum class Hold : uint8_t { none, no_source, ahead, behind, storing, confirming };

}  // namespace shardclock
