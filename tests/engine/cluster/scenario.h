// The clusters that named cases start from. The world holds every reading to its promises throughout each.
#pragma once

#include <gtest/gtest.h>

#include "tests/engine/cluster/world.h"

namespace shardclock::test {

inline State state(const Machine& machine) { return machine.read().facts.state; }

class Scenario : public testing::Test {
 protected:
  bool becomes(const Machine& machine, State wanted, Nanos limit) {
    return world.run_until([&] { return state(machine) == wanted; }, limit);
  }
  Machine& unite(Nanos limit = 10 * kSecond) {
    if (!world.run_until([&] { return world.root() != nullptr; }, limit)) {
      throw std::logic_error("no common root" + world.describe());
    }
    return *world.root();
  }
  void start_all() {
    for (Machine& machine : world.machines) world.start(machine);
  }

  World world{7};
};

class Following : public Scenario {
 protected:
  Following() { world.run(3 * kSecond); }

  Machine& root = world.add_lone_root();
  Machine& follower = world.add_follower({"0"});
};

class Electing : public Scenario {
 protected:
  explicit Electing(bool staging = false) {
    world.init(staging);
    for (int i = 0; i < 3; ++i) world.add_member();
    root = &unite(5 * kSecond);
    other = &world.machines[root == &world.machines[0] ? 1 : 0];
    world.run(5 * kSecond);
  }
  Machine& third() { return world.machines[root == &world.machines[2] ? 1 : 2]; }
  bool undisturbed(Nanos length) {
    return !world.run_until([&] { return world.root() != root || root->segment.facts.term != 1; }, length);
  }

  Machine* root;
  Machine* other;
};

}  // namespace shardclock::test
