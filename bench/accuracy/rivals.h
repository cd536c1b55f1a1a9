// The usual ways to filter a window of exchanges. They jump to each new guess, so they pay nothing for slewing.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/sync/filter.h"

namespace shardclock::accuracy {

struct Rival {
  std::string name;
  sync::Guess (*guess)(std::span<const sync::Exchange> window);
  size_t window;
};

// Five methods, each with windows of 4, 8, 16, 32, 64 and 128.
std::vector<Rival> rivals();

}  // namespace shardclock::accuracy
