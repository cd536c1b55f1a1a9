// handoff FROM_RUN_DIR TO_RUN_DIR: the ticket must be after the player's last action, and past on each host in turn.
#include <cassert>

#include "recipe.h"

int main(int /*argc*/, char** argv) {
  using namespace shardclock;
  const reader from(argv[1]), to(argv[2]);
  for (int handoff = 0; handoff < 100; ++handoff) {
    const shard_time last_action = from.now().value();
    const std::string ticket = release_player(from);
    const int64_t handed_over = stamp::parse(ticket).ns;
    assert(to_ns(last_action) < handed_over && handed_over < to_ns(from.now().value()));
    admit_player(to, ticket);
    assert(handed_over < to_ns(to.now().value()));
  }

  // As if the first host's clock were far ahead of the second's.
  stamp ahead = from.read().value().to_stamp();
  ahead.ns += duration(std::chrono::milliseconds(200)).count();
  admit_player(to, ahead.text());
  assert(ahead.ns < to_ns(to.now().value()));
}
