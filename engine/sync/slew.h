#pragma once

#include <algorithm>
#include <cmath>

#include "engine/time/time.h"

namespace shardclock::sync {

// A gap between the time shown and the estimate, closed by smoothstep.
class Slew {
 public:
  Slew() = default;

  // `speed` is that of the slew which this one takes over from. Starting at rest every time, a large gap would hardly
  // close during a burst of replies.
  Slew(double gap, double speed) : gap_(gap) {
    // Smoothstep is steepest half way, at 1.5 times its mean. The hundredth to spare is for the drift.
    constexpr double kSteepest = 1.5, kMostSpeed = 0.49;
    const double length = std::max(static_cast<double>(kSecond), std::abs(gap) * kSteepest / kMostSpeed);
    per_nano_ = 1 / length;
    const double fastest = -kSteepest * gap;  // No start up to this overshoots, or passes the speed limit.
    launch_ = std::clamp(speed * length, std::min(fastest, 0.0), std::max(fastest, 0.0));
  }

  double gap_after(double elapsed) const {
    if (elapsed * per_nano_ >= 1) return 0;
    const double done = progress(elapsed), left = 1 - done;
    return left * left * (gap_ * (1 + 2 * done) + launch_ * done);
  }

  double speed_after(double elapsed) const {
    const double done = progress(elapsed);
    return (1 - done) * (launch_ * (1 - 3 * done) - 6 * gap_ * done) * per_nano_;
  }

 private:
  double progress(double elapsed) const { return std::clamp(elapsed * per_nano_, 0.0, 1.0); }

  double gap_ = 0;
  double launch_ = 0;  // The speed at the start, times the length.
  double per_nano_ = 1;
};

}  // namespace shardclock::sync
