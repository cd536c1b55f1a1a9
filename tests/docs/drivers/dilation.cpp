// A battle makes each tick take 350 ms for a minute. The zone slows to a tenth, drops no tick once it has, and
// recovers.
#include <cassert>

#include "recipe.h"

namespace {

using namespace std::chrono_literals;

shardclock::fake_clock host;
shardclock::own_clock zone_clock(host, shardclock::game_clock(1, {}));
shardclock::holder player;
int64_t last_tick = 0;
int changes = 0;

}  // namespace

void send_to_players(const shardclock::game_clock_bytes& bytes) {
  assert(player.hear(bytes.data(), bytes.size()) == SHARDCLOCK_GAME_OK);
  ++changes;
}

void simulate(int64_t tick) {
  const shardclock::game_reading now = zone_clock.read().value();
  const shardclock::duration time = now.shard.time_since_epoch();
  const bool battle = time >= 30s && time < 90s;
  const bool settling = (time >= 30s && time < 40s) || (time >= 90s && time < 100s);
  assert(settling || (tick == last_tick + 1 && now.rate == shardclock::game_rate{battle ? 1U : 10U, 10}));
  assert(changes == 0 || (player.read(now.shard) == now.time && !player.holding()));
  last_tick = tick;
  host.advance(battle ? 350ms : 5ms);
  if (time > 120s) host.set_state(shardclock::sync_state::unsynced);
}

int main() {
  run_zone(host, zone_clock);
  assert(changes == 2 && last_tick > 1000);
}
