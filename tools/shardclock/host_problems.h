// What is wrong with a running daemon, in the sentences that `top` and `doctor` share.
#pragma once

#include "engine/shm/stats.h"
#include "engine/timeline/publication.h"

namespace shardclock {

struct Problem {
  bool critical = false;  // Gameplay gets no time or the wrong one, or could lose it.
  std::string text;
};

// The critical ones come first.
std::vector<Problem> find_problems(const Stats& stats, const Reading& now);

// Such as "3 members, UTC confirmed, staging".
std::string describe_timeline(const cluster::Status& status);

}  // namespace shardclock
