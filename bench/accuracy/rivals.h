// Our own renderings of the usual ways to filter exchanges. They jump to each new guess, so they pay nothing for
// slewing.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "engine/sync/filter.h"

namespace shardclock::accuracy {

struct Rival {
  std::string name;
  // The guess after each exchange.
  std::function<std::vector<sync::Guess>(std::span<const sync::Exchange>)> guesses;
};

// Five methods, each with windows of 4, 8, 16, 32, 64 and 128; and a Kalman filter with six settings.
std::vector<Rival> rivals();

}  // namespace shardclock::accuracy
