// Waiting on a shard_clock. Deadlines are absolute, so a late wake-up never delays the next.
#pragma once

#include <shardclock/clock.hpp>

namespace shardclock {

// A deadline, such as the end of a cooldown. Store deadline(), with the timeline id, to have it outlive the process.
class timer {
 public:
  timer(shard_clock& clock, shard_time deadline) : clock_(&clock), deadline_(deadline) {}

  shard_time deadline() const { return deadline_; }

  // Zero once it has expired; nothing while the host is unsynced.
  std::optional<duration> remaining() const {
    const std::optional<shard_time> now = clock_->now();
    return now ? std::optional(*now < deadline_ ? deadline_ - *now : duration::zero()) : std::nullopt;
  }
  bool expired() const { return remaining() == duration::zero(); }
  // False if the host is unsynced before the deadline.
  bool wait() { return clock_->sleep_until(deadline_).has_value(); }

 private:
  shard_clock* clock_;
  shard_time deadline_;
};

struct tick {
  int64_t number = 0;
  int64_t missed = 0;  // Ticks since the last wait() that went by unseen.
  shard_time begin;
};

class ticker {
 public:
  explicit ticker(shard_clock& clock) : clock_(&clock) {}

  // Sleeps until the tick after the last one returned. A caller that is behind gets the current tick at once.
  // Nothing, at once, while the host is unsynced.
  std::optional<tick> wait() {
    const std::optional<reading> now = clock_->read();
    if (!now) return std::nullopt;
    // Ticks of another timeline, or of a clock that was set back on purpose, are nothing to count on from.
    if (std::exchange(timeline_, now->timeline) != now->timeline || now->tick() < last_) last_ = now->tick();
    const std::optional<shard_time> woke = clock_->sleep_until(now->rate.time_of(last_ + 1));
    if (!woke) return std::nullopt;
    const int64_t number = now->rate.tick_at(*woke);
    return tick{number, number - std::exchange(last_, number) - 1, now->rate.time_of(number)};
  }

 private:
  shard_clock* clock_;
  uint64_t timeline_ = 0;
  int64_t last_ = 0;
};

}  // namespace shardclock
