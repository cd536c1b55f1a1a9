// The sample must come to draw the daemon's tick.
#include <shardclock/shardclock.hpp>

#include <cassert>

#include "over_udp.h"

static std::optional<int64_t> drawn;

void draw(int64_t tick, double /*phase*/) { drawn = tick; }

int main() {
  const shardclock::reader clock;
  const int64_t before = clock.read().value().tick();
  while (!drawn) frame();
  assert(*drawn >= before - 1 && *drawn <= clock.read().value().tick() + 60);
}
