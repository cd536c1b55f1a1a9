// handoff FROM_RUN_DIR TO_RUN_DIR: the recipe must order two hosts' readings every time, though they are back to back.
#include <cassert>

#include "recipe.h"

int main(int /*argc*/, char** argv) {
  const shardclock::reader from(argv[1]), to(argv[2]);
  for (int handoff = 0; handoff < 100; ++handoff) {
    const shardclock::reading last_action = from.read().value();
    assert(last_action.earliest < last_action.latest);
    admit_player(to, release_player(from));
    assert(last_action.before(to.read().value()));
  }
}
