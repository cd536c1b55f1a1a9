// The link's base delay: the level that jitter sits on. It moves with a new route or a filling queue.
//
// It follows the least of the last three delays, which jitter hardly touches. Its gain is low while its errors cancel,
// and high while they share a sign (Trigg and Leach's adaptive smoothing), so it is both steady and quick on a ramp.
// A run of delays above the margin is a new level if it stays, and a stall if it drains away.
#pragma once

#include <algorithm>
#include <array>

#include "engine/netcode/units.h"

namespace shardclock::netcode {

class BaseDelay {
 public:
  explicit BaseDelay(Millis first = 0) : level_(first), before_{first, first} {}

  // `shown` is the delay that the pacer has now, and `interval` the time between packets.
  void add(Millis delay, ShardTime sent, ShardTime now, Millis margin, Millis shown, Millis interval);

  Millis level() const { return level_; }
  // The level to steer by, which rises with a run of high delays before it is known what they are.
  Millis target(ShardTime now) const { return now < surge_until_ ? std::max(level_, surge_) : level_; }
  // The last delay was above the margin.
  bool high() const { return run_length_ > 0; }
  // The packet was on its way when the level dropped, and so says nothing of the new level.
  bool outdates(ShardTime sent) const { return sent < dropped_at_ && sent > dropped_at_ - kSecond; }

 private:
  void follow(Millis least);
  void extend_run(Millis delay, ShardTime now, Millis shown, Millis interval);

  Millis level_;
  std::array<Millis, 2> before_;  // The last two delays, newest first.
  Millis mean_error_ = 0;
  Millis mean_error_size_ = 0;
  ShardTime dropped_at_{-kTimeRange};  // When the packet that last dropped the level was sent.

  int run_length_ = 0;
  Millis run_first_ = 0;
  Millis run_least_ = 0;
  Millis surge_ = 0;
  ShardTime surge_until_{-kTimeRange};
};

}  // namespace shardclock::netcode
