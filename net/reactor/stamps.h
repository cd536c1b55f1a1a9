// Turns the kernel's receive stamps, which are wall time, into shard time.
#pragma once

#include <algorithm>

#include "engine/time/host_clock.h"

namespace shardclock {

// A stamp's age is the same on either clock, unless the wall clock stepped while the datagram waited. A step back
// makes the result late, which only widens the client's bound. A step forward would make it early, so no result is
// earlier than the moment that the last step was noticed.
class StampConverter {
 public:
  // Older stamps are not trusted: the wall clock's slew would tell, and the reply is too late to be of use anyway.
  static constexpr Nanos kMaxAge = kSecond;

  // Both clocks, `wall` read first, and wall time less CLOCK_MONOTONIC, which only a step changes, read last.
  void align(WallTime wall, ShardTime now, Nanos wall_epoch) {
    if (wall_epoch != wall_epoch_ || now < stepped_at_) stepped_at_ = now;
    wall_ = wall;
    now_ = now;
    wall_epoch_ = wall_epoch;
  }

  // For a datagram that arrived before the last align(). A stamp of 0 is none.
  ShardTime convert(WallTime stamp) const {
    const Nanos age = wall_ - stamp;
    return age < 0 || age > kMaxAge ? now_ : std::max(now_ - age, stepped_at_);
  }

  // How wrong a result of this age can be. The age is wall time, which the kernel lets an NTP daemon slew by a tenth.
  static Nanos error(Nanos age) { return std::max<Nanos>(age, 0) / 8; }

 private:
  WallTime wall_;
  ShardTime now_;
  ShardTime stepped_at_;
  Nanos wall_epoch_ = 0;
};

// The coarse clocks move together once a tick, so their difference is exact unless a tick falls between the reads.
inline Nanos read_wall_epoch() {
  Nanos steady = 0, wall = 0;
  do {
    steady = read_kernel_clock(CLOCK_MONOTONIC_COARSE);
    wall = read_kernel_clock(CLOCK_REALTIME_COARSE);
  } while (read_kernel_clock(CLOCK_MONOTONIC_COARSE) != steady);
  return wall - steady;
}

}  // namespace shardclock
