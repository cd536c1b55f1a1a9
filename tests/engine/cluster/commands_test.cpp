// Commands, the shared state that they change, and the named clocks in it.
#include <gmock/gmock.h>

#include "tests/engine/cluster/scenario.h"

namespace shardclock::test {
namespace {

using cluster::Command;
using testing::HasSubstr;
using Action = ClockRequest::Action;
using Outcome = cluster::CommandResult::Outcome;

Command change(const ClockRequest& request) {
  return {.kind = Command::Kind::change_clock, .clock_request = request.encode()};
}
Command create(const std::string& name, uint64_t id = 1, ClockDowntime downtime = ClockDowntime::count) {
  return change({.name = name, .downtime = downtime, .id = id});
}
Command pause(const std::string& name) { return change({.action = Action::pause, .name = name}); }

GameTime reading(const Machine& machine, size_t entry = 0) {
  const GameResult<NamedReading> result = machine.read_clock(entry);
  if (!result) throw std::logic_error(describe(result.error));
  return result.value.held.time;
}

size_t disks_with(const World& world, const std::string& clock) {
  return std::ranges::count_if(world.machines,
                               [&](const Machine& each) { return each.files.shared.clocks.find(clock); });
}

TEST_F(Electing, ACommandWorksOnAnyMemberAndSucceedsOnlyOnAMajoritysDisks) {
  EXPECT_EQ(world.command(*other, create("a")).outcome, Outcome::done);
  EXPECT_EQ(disks_with(world, "a"), 3U);
  third().disk_full = true;
  EXPECT_THAT(world.command(*other, create("b", 2)).text, HasSubstr("have not heard yet: " + third().address));
  EXPECT_EQ(disks_with(world, "b"), 2U);
  other->disk_full = true;
  EXPECT_EQ(world.command(*other, create("c", 3)).outcome, Outcome::unknown);
}

TEST_F(Electing, AChangeWhoseResultWasNotSeenIsNotMadeAgainByTheSameWords) {
  world.command(*other, create("a"));
  const Command later = change({.action = Action::pause, .name = "a", .in = kHour});
  const auto changes = [&] { return root->member->shared_state().clocks.find("a")->clock.changes().size(); };
  world.command(*other, later);
  const size_t once = changes();
  const cluster::CommandResult repeated = world.command(third(), later);
  EXPECT_THAT(repeated.text, HasSubstr("was applied"));
  EXPECT_EQ(changes(), once);
  world.command(*other, {.kind = Command::Kind::reported, .amount = static_cast<int64_t>(repeated.id)});
  world.command(*other, later);
  EXPECT_EQ(changes(), once + 1);
}

TEST_F(Electing, AHoldingClockDoesNotGoBackWhenOnlyItsSegmentIsLost) {
  world.command(*root, create("a"));
  other->side = 1;
  world.command(*root, pause("a"));
  world.run(10 * kSecond);
  other->side = 0;
  world.run(10 * kSecond);
  const GameTime held = reading(*other);
  ASSERT_GT(held, reading(*root) + kSecond);
  world.crash(*other);
  other->game = std::make_unique<GameSegment>();
  world.start(*other);
  world.run(kSecond);
  EXPECT_GE(reading(*other), held);
}

TEST_F(Electing, WithoutAMajorityNothingChangesUntilTheMembersAreReset) {
  world.crash(*other);
  world.crash(third());
  world.run(3 * kSecond);
  const cluster::CommandResult refused = world.command(*root, create("a"));
  EXPECT_EQ(refused.outcome, Outcome::no_majority);
  EXPECT_THAT(refused.text, HasSubstr("members reset"));
  EXPECT_TRUE(root->member->shared_state().clocks.all().empty());
  EXPECT_EQ(world.command(*root, {.kind = Command::Kind::reset_members}).outcome, Outcome::done);
  EXPECT_EQ(world.command(*root, create("a")).outcome, Outcome::done);
}

TEST_F(Electing, AMemberThatIsGoneForTenMinutesIsDropped) {
  world.crash(*other);
  world.run(590 * kSecond);
  EXPECT_EQ(root->status().members, 3U);
  world.run(20 * kSecond);
  EXPECT_EQ(root->status().members, 2U);
}

TEST_F(Electing, ASurvivorThatMissedAChangeCannotOverwriteIt) {
  world.crash(*other);
  ASSERT_EQ(world.command(*root, create("a")).outcome, Outcome::done);
  world.cut_power(kSecond);
  world.etcd.empty();
  ASSERT_TRUE(becomes(world.start(*other), State::synced, 20 * kSecond));
  EXPECT_EQ(world.command(*other, create("b", 2)).outcome, Outcome::no_majority);
  world.start(third());
  ASSERT_EQ(world.command(*other, create("b", 2)).outcome, Outcome::done);
  EXPECT_EQ(other->files.shared.clocks.all().size(), 2U);
}

TEST_F(Electing, ANewHostThatLeadsDoesNotStartTheSharedStateAfresh) {
  ASSERT_EQ(world.command(*root, create("a")).outcome, Outcome::done);
  world.cut_power(kSecond);
  Machine& newcomer = world.add_member();
  ASSERT_TRUE(becomes(newcomer, State::synced, 20 * kSecond));
  EXPECT_EQ(world.command(newcomer, create("b", 2)).outcome, Outcome::no_majority);
  world.start(*root);
  world.start(*other);
  ASSERT_EQ(world.command(newcomer, create("b", 2)).outcome, Outcome::done);
  EXPECT_EQ(newcomer.files.shared.clocks.all().size(), 2U);
}

TEST_F(Electing, APausedClockReadsTheSameThroughAKilledRootARebootAndAnEmptiedEtcd) {
  world.command(*other, create("buffs"));
  ASSERT_EQ(world.command(*other, pause("buffs")).outcome, Outcome::done);
  world.run(3 * kSecond);
  const GameTime paused = reading(*root);
  world.crash(*root);
  EXPECT_EQ(reading(unite()), paused);
  world.cut_power(6 * kHour);
  world.etcd.empty();
  start_all();
  unite(20 * kSecond);
  for (const Machine& machine : world.machines) EXPECT_EQ(reading(machine), paused);
}

TEST_F(Electing, ASkippingClockStandsStillThroughAnOutageEvenOneThatIsCountedLate) {
  world.command(*root, create("auctions"));
  world.command(*root, create("buffs", 2, ClockDowntime::skip));
  for (const bool confirmed_late : {false, true}) {
    const GameTime auctions = reading(*root, 0), buffs = reading(*root, 1);
    world.cut_power(6 * kHour);
    if (confirmed_late) {
      for (Machine& machine : world.machines) world.set_wall_error(machine, -(std::stoi(machine.address) + 1) * kDay);
    }
    start_all();
    unite(20 * kSecond);
    for (Machine& machine : world.machines) machine.wall_error = 0;
    world.run(5 * kSecond);
    for (const Machine& machine : world.machines) {
      EXPECT_NEAR(reading(machine, 0) - auctions, 6 * kHour, 30 * kSecond);
      EXPECT_NEAR(reading(machine, 1) - buffs, 15 * kSecond, 15 * kSecond);
      EXPECT_FALSE(machine.read_clock(1).value.held.holding);
    }
  }
}

TEST_F(Following, AFollowerHearsOfAnOutageBeforeItStepsOverIt) {
  world.command(root, create("buffs", 1, ClockDowntime::skip));
  world.cut_power(40 * 60 * kSecond);
  world.set_wall_error(root, -kDay);
  start_all();
  unite();
  world.run(2 * kSecond);
  // The step is within --max-step, and the time replies that show it overtake the report.
  root.sends_reports = false;
  root.wall_error = 0;
  world.run(kSecond);
  ASSERT_NEAR(world.lead(root), 0, kSecond);
  root.sends_reports = true;
  world.run(2 * kSecond);
  EXPECT_NEAR(reading(follower) - reading(root), 0, kSecond);
}

TEST_F(Following, SixtyFourClocksReachTheEndOfALossyChain) {
  Machine& last = world.add_follower({"1"});
  unite();
  world.loss = 0.1;
  for (uint64_t id = 1; id <= NamedClocks::kMaxClocks; ++id) {
    ASSERT_EQ(world.command(last, create("a-clock-with-a-long-name-" + std::to_string(id), id)).outcome, Outcome::done);
  }
  EXPECT_THAT(world.command(last, create("more", 99)).text, HasSubstr("already 64"));
  EXPECT_TRUE(world.run_until([&] { return last.files.shared.clocks == root.files.shared.clocks; }, 5 * kSecond));
}

TEST_F(Following, AMemberWithANewAddressIsTheSameMember) {
  world.crash(follower);
  world.crash(root);
  for (cluster::MemberEntry& member : root.files.shared.members) member.name += "-before";
  start_all();
  EXPECT_EQ(world.command(root, create("a")).outcome, Outcome::done);
  world.run(kSecond);
  ASSERT_EQ(root.status().members, 2U);
  EXPECT_EQ(root.files.shared.members[0].name, root.address);
}

TEST_F(Electing, ProductionCannotBeAdvanced) {
  EXPECT_THAT(world.command(*other, {.kind = Command::Kind::advance, .amount = kDay}).text, HasSubstr("--staging"));
  EXPECT_NEAR(world.lead(*root), 0, kSecond);
}

class Staging : public Electing {
 protected:
  static constexpr Command::Kind kAdvance = Command::Kind::advance;

  Staging() : Electing(true) { world.promises.allow_lead(14 * kDay); }
  void expect_all_advanced_by(Nanos size) {
    for (const Machine& machine : world.machines) {
      if (!machine.running()) continue;
      EXPECT_NEAR(world.lead(machine), size, 20 * kSecond);
      EXPECT_NEAR(machine.read().wall().ns - Machine::kUtcAtZero - world.now(), size, kSecond);
      EXPECT_EQ(machine.read().facts.advanced, 1);
    }
  }
};

TEST_F(Staging, AnAdvanceMovesEveryMemberAndUtcAndOutlivesAReboot) {
  const Nanos began = world.now();
  const cluster::CommandResult result = world.command(*other, {.kind = kAdvance, .amount = 7 * kDay});
  ASSERT_EQ(result.outcome, Outcome::done);
  EXPECT_LT(world.now() - began, 2 * kSecond);
  expect_all_advanced_by(7 * kDay);
  world.command(*other, {.kind = Command::Kind::reported, .amount = static_cast<int64_t>(result.id)});
  world.command(*root, {.kind = kAdvance, .amount = 7 * kDay});
  world.cut_power(6 * kHour);
  start_all();
  unite(20 * kSecond);
  world.run(2 * kSecond);
  expect_all_advanced_by(14 * kDay);
}

TEST(StagingFailover, AnAdvanceThatIsRepeatedAfterARootDiedAtAnyPointIsAppliedOnce) {
  for (Nanos delay = 0; delay < kSecond; delay += 40 * kMillisecond) {
    World world(delay);
    world.init(true);
    world.promises.allow_lead(7 * kDay);
    for (int i = 0; i < 3; ++i) world.add_member();
    world.run(7 * kSecond);
    Machine* root = world.root();
    ASSERT_NE(root, nullptr);
    const Command advance{.kind = Command::Kind::advance, .amount = 7 * kDay};
    world.submit(*root, advance);
    world.run(delay);
    world.crash(*root);
    Machine& other = world.machines[root == &world.machines[0] ? 1 : 0];
    ASSERT_EQ(world.command(other, advance).outcome, Outcome::done) << delay << world.describe();
    world.start(*root);
    world.run(5 * kSecond);
    for (const Machine& machine : world.machines) {
      EXPECT_EQ(state(machine), State::synced) << delay << world.describe();
      EXPECT_NEAR(world.lead(machine), 7 * kDay, 20 * kSecond) << delay;
    }
  }
}

}  // namespace
}  // namespace shardclock::test
