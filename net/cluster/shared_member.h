#pragma once

#include <condition_variable>
#include <mutex>

#include "engine/cluster/member.h"
#include "engine/time/system_clock.h"

namespace shardclock::cluster {

// The Member, as the daemon's threads share it. None holds the lock while it waits, so none can delay a publication.
struct SharedMember {
  std::mutex mutex;  // Guards the clock and the member.
  SystemClock clock;
  std::optional<Member> member;
  std::condition_variable turned;  // After each of the keeper's turns.

  // Calls `step(Member&)` under the lock.
  template <class Step>
  auto locked(Step&& step) {
    const std::lock_guard lock(mutex);
    return step(*member);
  }
  // The keeper may have stopped, so this also ends by itself.
  void wait_for_turn(std::unique_lock<std::mutex>& lock) {
    turned.wait_for(lock, std::chrono::nanoseconds(Keeper::kPeriod));
  }
};

}  // namespace shardclock::cluster
