// What game code depends on, so that its tests can hand it a fake_clock instead of a reader.
#pragma once

#include <shardclock/types.hpp>

#include <utility>

namespace shardclock {

struct reading {
  shard_time time;
  shard_time earliest;  // The authority's time lies from earliest to latest.
  shard_time latest;
  wall_time utc;
  host_time host;
  shard_time durable_until;  // No reboot can take time back to or below this.
  uint64_t timeline = 0;
  tick_rate rate;
  sync_state state = sync_state::synced;

  int64_t tick() const { return rate.tick_at(time); }
  double phase() const { return rate.phase_at(time); }
  // Whether this reading was certainly taken before another, on any host.
  bool before(const reading& other) const { return timeline == other.timeline && latest < other.earliest; }
};

// Each call gives nothing while the host is unsynced.
class shard_clock {
 public:
  virtual ~shard_clock() = default;

  virtual std::optional<shard_time> now() const = 0;
  virtual std::optional<reading> read() const = 0;
  // Returns the time on waking, which is not before the deadline.
  virtual std::optional<shard_time> sleep_until(shard_time deadline) = 0;
};

struct wall_jump {
  duration size;  // Negative for a jump back.
  wall_time after;
};

// Reports each jump of the wall clock above a threshold once, at the first reading after it.
class jump_detector {
 public:
  // A threshold of zero or less means 5 s.
  explicit jump_detector(duration threshold = {}) : threshold_(threshold) {}

  std::optional<wall_jump> observe(const reading& now) {
    const int64_t offset = to_ns(now.utc) - to_ns(now.time), before = std::exchange(offset_, offset);
    if (std::exchange(timeline_, now.timeline) != now.timeline) return std::nullopt;
    const duration size(shardclock_wall_jump(before, offset, threshold_.count()));
    return size == duration::zero() ? std::nullopt : std::optional(wall_jump{size, now.utc});
  }

 private:
  duration threshold_;
  uint64_t timeline_ = 0;
  int64_t offset_ = 0;
};

}  // namespace shardclock
