#include "engine/sdk/python/native/clocks.h"

#include <thread>

#include "engine/sdk/python/native/errors.h"
#include "engine/sdk/python/native/waiting.h"

namespace shardclock::python {

std::optional<shard_time> Reader::sleep_until(shard_time deadline) {
  reading current = if_synced(read());
  for (const uint64_t timeline = current.timeline; current.timeline == timeline; current = if_synced(read())) {
    if (current.time >= deadline) return current.time;
    without_gil([&, handle = open()] { handle->sleep_until(std::min(deadline, current.time + kSlice)); });
  }
  throw game_error(SHARDCLOCK_GAME_OTHER_CLOCK);
}

game_reading NamedClock::read_or_throw() const {
  if (const std::optional<game_reading> current = open()->read()) return *current;
  throw game_error(revision() == 0 ? SHARDCLOCK_GAME_NO_SUCH_CLOCK : SHARDCLOCK_GAME_UNSYNCED);
}

std::optional<game_clock_bytes> NamedClock::bytes() const {
  const std::optional<game_clock_bytes> encoded = open()->bytes();
  if (!encoded) throw game_error(SHARDCLOCK_GAME_NO_SUCH_CLOCK);
  return encoded;
}

// The library's own sleep cannot be sliced, because a paused clock reaches no reading.
std::optional<game_time> NamedClock::sleep_until(game_time deadline) {
  while (true) {
    const game_reading current = read_or_throw();
    if (current.time >= deadline) return current.time;
    const std::optional<shard_time> due = open()->when(deadline);
    without_gil([&] { std::this_thread::sleep_for(due ? std::min(*due - current.shard, kSlice) : kSlice); });
  }
}

}  // namespace shardclock::python
