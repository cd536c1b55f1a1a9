// A clock for a game's own tests. It needs no daemon, and moves only when told to. For one thread at a time.
#pragma once

#include <shardclock/clock.hpp>

#include <algorithm>
#include <stdexcept>
#include <vector>

namespace shardclock {

class fake_clock final : public shard_clock {
 public:
  // Wall time starts at 2030-01-01T00:00:00Z.
  explicit fake_clock(shard_time start = {}, tick_rate rate = {}) : time_(start), rate_(rate) {}

  // Moves every kind of time forward.
  void advance(duration length) {
    if (length < duration::zero()) throw std::invalid_argument("time cannot advance by a negative length; use set()");
    time_ += length;
    utc_ += length;
    host_ += length;
  }
  // Moves the wall clock alone, either way.
  void jump_wall(duration size) { utc_ += size; }
  void set(wall_time utc) { utc_ = utc; }
  // Sets shard time, either way. The wall clock moves with it, so that is no wall jump.
  void set(shard_time time) { utc_ += time - std::exchange(time_, time); }
  // `error` is half the width of the bound.
  void set_state(sync_state state, duration error = {}) {
    state_ = state;
    error_ = error;
  }
  void set_utc_confirmed(bool confirmed) { utc_confirmed_ = confirmed; }
  // Moves to a timeline that has nothing to do with this one.
  void set_timeline(uint64_t id) {
    timeline_ = id;
    forks_.clear();
  }
  // Moves to a fork of this timeline, which accepts its stamps up to now.
  void fork(uint64_t id) { forks_.push_back({std::exchange(timeline_, id), to_ns(time_)}); }

  std::optional<shard_time> now() const override {
    return state_ == sync_state::unsynced ? std::nullopt : std::optional(time_);
  }

  std::optional<reading> read() const override {
    if (!now()) return std::nullopt;
    return reading{time_, time_ - error_, time_ + error_, utc_, host_, time_, timeline_, rate_, state_};
  }

  // Advances to the deadline instead of sleeping.
  std::optional<shard_time> sleep_until(shard_time deadline) override {
    if (now() && deadline > time_) advance(deadline - time_);
    return now();
  }
  void nap(std::optional<shard_time> deadline) override {
    if (!deadline) throw std::logic_error("this wait would never end: the game clock is paused, with no resume");
    sleep_until(*deadline);
  }

  bool utc_confirmed() const override { return utc_confirmed_ && now(); }
  int32_t check(stamp time) const override {
    const auto shared = [&](stamp fork) { return time.id == fork.id && time.ns <= fork.ns; };
    return now() && std::any_of(forks_.begin(), forks_.end(), shared) ? SHARDCLOCK_GAME_OK : shard_clock::check(time);
  }

 private:
  shard_time time_;
  tick_rate rate_;
  wall_time utc_{std::chrono::seconds(1'893'456'000)};
  host_time host_;
  duration error_{};
  uint64_t timeline_ = 1;
  sync_state state_ = sync_state::synced;
  bool utc_confirmed_ = true;
  std::vector<stamp> forks_;
};

}  // namespace shardclock
