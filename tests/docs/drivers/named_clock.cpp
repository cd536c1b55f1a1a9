// Players are sent the clock once, and again only after it has changed.
#include <cassert>
#include <cstdlib>

#include "sample.h"

static int sends = 0;
static shardclock::holder player;

void send_to_players(const shardclock::game_clock_bytes& bytes) {
  assert(player.hear(bytes.data(), bytes.size()) == SHARDCLOCK_GAME_OK);
  ++sends;
}

int main() {
  const shardclock::reader reader;
  const shardclock::named_clock world(reader, "world");
  uint64_t sent = 0;
  tell_players(world, sent);
  tell_players(world, sent);
  assert(sends == 1);

  assert(std::system("shardclock clock rate world 2") == 0);
  while (sends == 1) tell_players(world, sent);
}
