#include "engine/timeline/host_watch.h"

#include <cmath>

namespace shardclock {

HostChange HostWatch::observe(const ClockSample& now) {
  HostChange change;
  // Time asleep is the difference of two clocks, so it jitters by nanoseconds on a host that never sleeps.
  if (now.suspended - suspended_ > kMillisecond) {
    change.slept = now.suspended - suspended_;
    suspended_ = now.suspended;
  }
  const Nanos awake = last_host_.ns == INT64_MIN ? 0 : now.host - last_host_;
  if (awake < 0) change.stepped_back = -awake;
  if (awake + change.slept > kGapThreshold) change.gap = awake + change.slept;
  last_host_ = now.host;
  calibrate(now);
  return change;
}

void HostWatch::calibrate(const ClockSample& now) {
  const Nanos elapsed = now.host - calibrated_at_.host;
  if (elapsed >= 0 && elapsed < 20 * kMillisecond) return;
  const bool counted = elapsed > 0 && calibrated_at_.cycles != 0 && now.cycles > calibrated_at_.cycles;
  const double ns_per_cycle =
      counted ? static_cast<double>(elapsed) / static_cast<double>(now.cycles - calibrated_at_.cycles) : 0;
  // 200 ppm is 50 ns in the life of a per-core anchor. A counter under 10 MHz is too coarse to use.
  const bool agrees = std::abs(ns_per_cycle - last_measurement_) < ns_per_cycle * 200e-6 && ns_per_cycle <= 100;
  cycle_scale_ = agrees ? static_cast<uint64_t>(std::ldexp(ns_per_cycle, 32)) : 0;
  last_measurement_ = ns_per_cycle;
  calibrated_at_ = now;
}

}  // namespace shardclock
