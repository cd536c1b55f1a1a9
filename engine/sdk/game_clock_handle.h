// What is behind the C API's game clock.
#pragma once

#include "engine/game/game_clock.h"

struct shardclock_game_clock {
  shardclock::GameClock value;
};
