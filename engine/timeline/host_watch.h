// Watches the host's clocks from one of the keeper's turns to the next.
#pragma once

#include "engine/time/clock.h"

namespace shardclock {

struct HostChange {
  Nanos stepped_back = 0;  // How far host time went back.
  Nanos slept = 0;         // Time in suspend, which host time missed.
  Nanos gap = 0;           // All the time since the last turn, if that is above kGapThreshold.
};

class HostWatch {
 public:
  static constexpr Nanos kGapThreshold = 2 * kSecond;

  // `suspended` is how much of the time asleep has been accounted for already.
  explicit HostWatch(Nanos suspended) : suspended_(suspended) {}

  HostChange observe(const ClockSample& now);

  Nanos suspended() const { return suspended_; }
  // Host nanoseconds per 2^32 cycles. 0 until two measurements in a row agree, and so after a VM moves.
  uint64_t cycle_scale() const { return cycle_scale_; }

 private:
  void calibrate(const ClockSample& now);

  Nanos suspended_;
  HostTime last_host_{INT64_MIN};
  ClockSample calibrated_at_;
  double last_measurement_ = 0;
  uint64_t cycle_scale_ = 0;
};

}  // namespace shardclock
