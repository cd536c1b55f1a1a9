// Notices steps of the wall clock, by watching its offset from a clock that does not step.
#pragma once

#include <optional>
#include <utility>

#include "engine/time/time.h"

namespace shardclock {

inline constexpr Nanos kDefaultJumpThreshold = 5 * kSecond;

// The signed size of a jump between two offsets, or 0 if it is not above the threshold.
// A threshold of zero or less means the default.
constexpr Nanos jump_between(Nanos offset_before, Nanos offset_after, Nanos threshold) {
  const Nanos size = offset_after - offset_before, limit = threshold > 0 ? threshold : kDefaultJumpThreshold;
  return size > limit || size < -limit ? size : 0;
}

struct WallJump {
  Nanos size = 0;
  WallTime after;
};

class JumpDetector {
 public:
  explicit JumpDetector(Nanos threshold = 0) : threshold_(threshold) {}

  // Reports each jump once, at the first observation after it.
  std::optional<WallJump> observe(ShardTime steady, WallTime wall) {
    const Nanos offset = wall.ns - steady.ns;
    const Nanos size = jump_between(std::exchange(offset_, offset).value_or(offset), offset, threshold_);
    return size == 0 ? std::nullopt : std::optional(WallJump{size, wall});
  }

 private:
  Nanos threshold_;
  std::optional<Nanos> offset_;
};

}  // namespace shardclock
