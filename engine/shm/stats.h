// A copy of the counters, for `stats`, `top` and the metrics.
#pragma once

#include <string>
#include <vector>

#include "engine/shm/counters.h"

namespace shardclock {

struct Tally {
  std::array<uint64_t, kVerdictCount> verdicts{};
  std::array<uint64_t, kHistogramBuckets> dwell{};
  uint64_t dwell_total = 0;
  uint64_t kernel_drops = 0;

  uint64_t of(Verdict verdict) const { return verdicts[static_cast<size_t>(verdict)]; }
  uint64_t received() const;
  uint64_t answered() const { return of(Verdict::answered); }
  uint64_t rejected() const { return received() - answered(); }
  // The upper limit of the bucket that this fraction of t3−t2 falls within; 0 before the first reply.
  Nanos dwell_quantile(double fraction) const;

  Tally& operator+=(const Tally& other);
  Tally& operator-=(const Tally& earlier);
};

struct RowStats {
  Transport transport = Transport::uring;
  int core = CounterRow::kNoCore;
  Tally tally;

  // Such as "uring 3", or "xdp".
  std::string label() const;
};

struct Stats {
  HostTime started;
  int pid = 0;
  uint64_t record_failures = 0;
  DiskState disk = DiskState::ok;
  uint64_t dropped_log_lines = 0;
  KeeperEvents keeper;
  cluster::Status cluster;
  std::vector<RowStats> rows;
  Tally total;
};

Stats read_stats(const CountersSegment& counters);

}  // namespace shardclock
