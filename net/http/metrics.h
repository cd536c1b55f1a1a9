// The daemon's state in Prometheus's text format. docs/operating/monitoring.md lists the metrics.
#pragma once

#include "engine/shm/clock_status.h"
#include "engine/shm/stats.h"
#include "engine/timeline/publication.h"
#include "net/http/admission.h"

namespace shardclock {

struct Snapshot {
  Reading now;
  Nanos keeper_age = 0;
  Stats stats;
  const ConnectionCounters* websocket = nullptr;
  std::vector<ClockStatus> clocks;
};

std::string format_metrics(const Snapshot& snapshot);

}  // namespace shardclock
