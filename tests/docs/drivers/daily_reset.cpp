// `simulate` runs the recipe for a year on a fake clock. `poll` runs it once on the host's, and prints how often it
// fired. It keeps the time that is due in a file.
#include <cassert>
#include <fstream>
#include <iostream>

#include "recipe.h"

namespace {

using namespace std::chrono_literals;

void simulate_a_year() {
  shardclock::fake_clock clock;
  shardclock::wall_time due = next_reset(clock.read().value().utc);
  int resets = 0;
  for (int minutes = 0; minutes < 365 * 24 * 60; minutes += 10, clock.advance(10min)) {
    if (!reset_is_due(clock, due)) continue;
    ++resets;
    const std::time_t now = std::chrono::system_clock::to_time_t(clock.read().value().utc);
    std::tm local{};
    localtime_r(&now, &local);
    assert(local.tm_hour == 6 && local.tm_min == 0);

    // The wall clock is set back, and then a host boots with one that is a month fast.
    clock.jump_wall(-1h);
    assert(!reset_is_due(clock, due));
    clock.set_utc_confirmed(false);
    clock.jump_wall(721h);
    assert(!reset_is_due(clock, due));
    clock.jump_wall(-720h);
    clock.set_utc_confirmed(true);
  }
  assert(resets == 365);
}

void poll_once() {
  int64_t stored = 0;
  std::ifstream("due") >> stored;
  shardclock::wall_time due{shardclock::duration(stored)};
  std::cout << reset_is_due(shardclock::reader(), due);
  std::ofstream("due") << shardclock::to_ns(due);
}

}  // namespace

int main(int /*argc*/, char** argv) { argv[1] == std::string("poll") ? poll_once() : simulate_a_year(); }
