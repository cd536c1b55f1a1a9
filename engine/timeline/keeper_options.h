#pragma once

#include <optional>

#include "engine/time/jump_detector.h"
#include "engine/time/ticks.h"

namespace shardclock {

struct KeeperOptions {
  uint32_t host = 0;                  // This host's id.
  bool alone = true;                  // It has neither --follow nor --etcd.
  std::optional<TickRate> tick_rate;  // Nothing: the stored one, or 60 for a new timeline.
  Nanos jump_threshold = kDefaultJumpThreshold;
  Rate max_drift = kDefaultDrift;
  Nanos max_step = kHour;
};

}  // namespace shardclock
