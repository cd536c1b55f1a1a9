// What is behind a shardclock_reader, for the files of the C API that read shared memory.
#pragma once

#include <shardclock/reader.h>

#include <mutex>

#include "engine/shm/clock_segment.h"
#include "engine/shm/game_segment.h"

struct shardclock_reader {
  explicit shardclock_reader(const shardclock::Path& dir) : run_dir(std::filesystem::absolute(dir)), clock(dir) {}

  // The game segment, which stays mapped once it has been found. An older daemon has none, so until then each call
  // looks for it again.
  shardclock::GameResult<const shardclock::GameSegment*> game() const;
  std::shared_ptr<const shardclock::GameSegment> share_game() const { return game() ? game_mapping_ : nullptr; }

  const shardclock::Path run_dir;
  const shardclock::OpenClock clock;

 private:
  mutable std::atomic<const shardclock::GameSegment*> game_{nullptr};
  mutable std::mutex opening_;
  mutable std::shared_ptr<const shardclock::GameSegment> game_mapping_;
};

namespace shardclock {

// The kernel sleeps by a clock that NTP slews and that misses steps and changes of rate, so sleepers look this often.
inline constexpr Nanos kLongestNap = 50 * kMillisecond;

inline void nap(Nanos length) {
  const timespec time = to_timespec(std::clamp<Nanos>(length, 0, kLongestNap));
  nanosleep(&time, nullptr);
}

}  // namespace shardclock
