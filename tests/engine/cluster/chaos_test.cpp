// Seeded runs of random faults. SHARDCLOCK_SEEDS=FIRST-LAST chooses the seeds.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/engine/cluster/world.h"

namespace shardclock::test {
namespace {

using cluster::Hold;

class Chaos {
 public:
  explicit Chaos(uint64_t seed) : world_(seed) {
    // Bounds owe the filter nothing, and the default one would take most of the time.
    if (seed % 16 > 1) world_.filter = sync::FilterKind::lowest_rtt;
    world_.loss = world_.chance(0.5) ? 0.01 : static_cast<double>(world_.between(0, 25)) / 100;
    world_.jitter = world_.between(1, 500) * kMicrosecond;
    world_.disk_time = world_.chance(0.8) ? 10 * kMillisecond : 700 * kMillisecond;
    const Nanos size = world_.chance(0.6) ? 3 : world_.between(2, 6);
    for (Nanos i = 0; i < size; ++i) configure(world_.add(), seed % 4 != 0, size);
    for (Machine& machine : world_.machines) world_.start(machine);
  }

  void run() {
    world_.run(world_.between(0, 5 * kSecond));
    for (Nanos faults = world_.between(4, 14); faults > 0; --faults) {
      strike(pick());
      world_.run(world_.between(0, world_.chance(0.5) ? 300 * kMillisecond : 6 * kSecond));
    }
    heal();
    check_agreement();
  }

 private:
  // Without etcd, host 0 is the root, and each of the others follows one host before it, and any more: loops too.
  void configure(Machine& machine, bool uses_etcd, Nanos size) {
    machine.uses_etcd = uses_etcd;
    machine.send_delay = world_.between(1, world_.chance(0.8) ? 50 : 2000) * kMicrosecond;
    machine.options.resume.downtime = world_.chance(0.5) ? Downtime::count : Downtime::skip;
    const Nanos number = std::stoi(machine.address);
    if (uses_etcd || number == 0) return;
    machine.follow = {std::to_string(world_.between(0, number - 1))};
    while (world_.chance(0.5)) machine.follow.push_back(std::to_string(world_.between(0, size - 1)));
  }

  Machine& pick() {
    for (Machine& machine : world_.machines) {
      if (machine.running() && machine.segment.facts.root == machine.id && world_.chance(0.35)) return machine;
    }
    return world_.machines[world_.between(0, std::ssize(world_.machines) - 1)];
  }

  void reboot(Machine& machine) {
    world_.reboot(machine);
    const Nanos most = world_.chance(0.15) ? 10 * kDay : world_.chance(0.5) ? 10 * kSecond : kMillisecond;
    machine.wall_error = world_.between(-most, most);
  }

  void strike(Machine& machine) {
    switch (world_.between(0, 13)) {
      case 0: return world_.crash(machine);
      case 1: world_.start(machine); return;
      case 2: world_.lose_run_directory(machine); break;
      case 3: reboot(machine); break;
      case 4:
        for (Machine& each : world_.machines) reboot(each);
        break;
      case 5:
        machine.paused_until = std::max(machine.paused_until, world_.now() + world_.between(0, 8 * kSecond));
        break;
      case 6: machine.side ^= 1; break;
      case 7:
        for (Machine& each : world_.machines) each.side = world_.chance(0.3) ? 1 : 0;
        break;
      case 8: machine.cut_from_etcd = !machine.cut_from_etcd; break;
      case 9: machine.mute = !machine.mute; break;
      case 10: machine.disk_full = !machine.disk_full; break;
      case 11: world_.etcd.up = !world_.etcd.up; break;
      case 12:
        // A host that has never had the timeline, alone with an empty etcd, cannot know that there is one.
        if (std::all_of(world_.machines.begin(), world_.machines.end(),
                        [](const Machine& each) { return each.record; })) {
          world_.etcd.empty();
        }
        break;
      default: mend(machine);
    }
    for (Machine& each : world_.machines) {
      if (!each.running() && world_.chance(0.6)) world_.start(each);
    }
  }

  static void mend(Machine& machine) {
    machine.side = 0;
    machine.cut_from_etcd = machine.mute = machine.disk_full = false;
  }

  // The operator does only what `stats` says, and only for hosts that a wrong wall clock has put far off.
  void heal() {
    world_.etcd.up = true;
    world_.loss = 0;
    for (Machine& machine : world_.machines) {
      mend(machine);
      if (!machine.running()) world_.start(machine);
    }
    for (int round = 0; round < 40; ++round) {
      if (world_.run_until([&] { return world_.root() != nullptr; }, 5 * kSecond) && stays_united()) return;
      for (Machine& machine : world_.machines) {
        const cluster::Status status = machine.member ? machine.status() : cluster::Status{};
        if (status.hold == Hold::ahead && status.offset < -60 * kSecond) world_.rejoin(machine);
        if (status.hold == Hold::behind) machine.options.max_step = 1000 * kDay;
        if (status.hold == Hold::behind || !machine.running()) world_.start(machine);
      }
    }
    throw std::logic_error("the cluster did not unite under one root" + describe());
  }

  bool stays_united() {
    const Machine* root = world_.root();
    return !world_.run_until([&] { return world_.root() != root; }, 3 * kSecond);
  }

  // Each host is as near to the root as the network allows, or else slewing there as fast as it may.
  void check_agreement() {
    std::vector<Nanos> errors;
    Nanos near = kMillisecond;
    for (const Machine& machine : world_.machines) {
      errors.push_back(std::abs(world_.true_error(machine)));
      near += 2 * (machine.send_delay + world_.jitter);
    }
    const auto agreed = [&] {
      // A follower of a follower may wait for its upstream's bound to narrow.
      bool any_far = false, any_closing = false;
      for (size_t i = 0; i < errors.size(); ++i) {
        const Nanos error = std::abs(world_.true_error(world_.machines[i]));
        any_far |= error > near;
        any_closing |= error > near && errors[i] - error > kMillisecond;
      }
      return world_.root() != nullptr && (!any_far || any_closing);
    };
    if (!world_.run_until(agreed, 10 * kSecond)) throw std::logic_error("the hosts do not agree" + describe());
  }

  std::string describe() {
    std::string text;
    for (Machine& machine : world_.machines) {
      const Reading now = machine.read();
      text += fmt::format("\nhost {} {:08x}: {}, root {:08x}, term {}, hops {}, {} +- {}", machine.address, machine.id,
                          name(now.facts.state), now.facts.root, now.facts.term, now.facts.hops, now.time.ns,
                          now.facts.error);
      if (!machine.member) continue;
      const cluster::Status status = machine.status();
      text += fmt::format(", hold {}, offset {}, etcd {} {};", name(status.hold), status.offset, name(status.etcd),
                          status.etcd_detail.view());
      for (const auto& upstream : status.upstreams())
        text += fmt::format(" {} {}", upstream.address.view(), name(upstream.standing));
    }
    return text;
  }

  World world_;
};

TEST(Chaos, EverySeedKeepsEveryPromiseAndHeals) {
  unsigned long first = 1, last = 900;
  if (const char* seeds = std::getenv("SHARDCLOCK_SEEDS")) {
    ASSERT_EQ(std::sscanf(seeds, "%lu-%lu", &first, &last), 2) << "write SHARDCLOCK_SEEDS as FIRST-LAST";
  }
  for (unsigned long seed = first, failures = 0; seed <= last && failures < 10; ++seed) {
    try {
      Chaos(seed).run();
    } catch (const std::exception& failure) {
      ++failures;
      ADD_FAILURE() << "SHARDCLOCK_SEEDS=" << seed << "-" << seed << ": " << failure.what();
    }
  }
}

}  // namespace
}  // namespace shardclock::test
