#include <shardclock/types.h>

#include "engine/time/jump_detector.h"
#include "engine/time/ticks.h"

using namespace shardclock;

int64_t shardclock_tick_at(shardclock_tick_rate rate, int64_t shard_ns) {
  const TickRate exact{rate.ticks, rate.seconds};
  return exact.valid() && shard_ns != SHARDCLOCK_NO_TIME ? exact.tick_at(ShardTime(shard_ns)) : SHARDCLOCK_NO_TIME;
}

int64_t shardclock_tick_time(shardclock_tick_rate rate, int64_t tick) {
  const TickRate exact{rate.ticks, rate.seconds};
  return exact.valid() && tick != SHARDCLOCK_NO_TIME ? exact.time_of(tick).ns : SHARDCLOCK_NO_TIME;
}

double shardclock_tick_phase(shardclock_tick_rate rate, int64_t shard_ns) {
  const TickRate exact{rate.ticks, rate.seconds};
  return exact.valid() && shard_ns != SHARDCLOCK_NO_TIME ? exact.phase_at(ShardTime(shard_ns)) : 0;
}

int64_t shardclock_wall_jump(int64_t offset_before_ns, int64_t offset_after_ns, int64_t threshold_ns) {
  return jump_between(offset_before_ns, offset_after_ns, threshold_ns);
}

const char* shardclock_state_name(shardclock_state state) { return name(static_cast<State>(state)); }

const char* shardclock_version() { return SHARDCLOCK_VERSION; }
