// Checks that the clock `world` reads in shared memory what its bytes give, and prints its id.
#include <shardclock/reader.hpp>

#include <cinttypes>
#include <cstdio>

int main() {
  const shardclock::named_clock world(shardclock::reader(), "world");
  const shardclock::game_clock_bytes bytes = world.bytes().value();
  const shardclock::game_clock value(bytes.data(), bytes.size());
  for (int i = 0; i < 10'000; ++i) {
    const shardclock::game_reading now = world.read().value();
    if (value.at(now.shard) != now.time) return 1;
  }
  std::printf("%016" PRIx64 "\n", value.id());
}
