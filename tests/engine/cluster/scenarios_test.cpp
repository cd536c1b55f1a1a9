// Named cases in simulated time. The world checks order, bounds and the timeline throughout each.
#include <gtest/gtest.h>

#include "tests/engine/cluster/world.h"

namespace shardclock::test {
namespace {

using cluster::Hold;
using cluster::Standing;

Standing standing(const Machine& machine, size_t upstream = 0) {
  return machine.status().upstreams()[upstream].standing;
}
State state(const Machine& machine) { return machine.read().facts.state; }

std::function<void(native::Reply&)> lie_by(Nanos size) {
  return [size](native::Reply& reply) {
    reply.t2 += size;
    reply.t3 += size;
  };
}

class Scenario : public testing::Test {
 protected:
  bool becomes(const Machine& machine, State wanted, Nanos limit) {
    return world.run_until([&] { return state(machine) == wanted; }, limit);
  }
  Machine& unite(Nanos limit = 10 * kSecond) {
    if (!world.run_until([&] { return world.root() != nullptr; }, limit)) throw std::logic_error("no common root");
    return *world.root();
  }

  World world{7};
};

class Following : public Scenario {
 protected:
  Following() { world.run(3 * kSecond); }

  Machine& root = world.add_lone_root();
  Machine& follower = world.add_follower({"0"});
};

TEST_F(Following, ANewFollowerSyncsWithinASecondAndSettlesWithinMicroseconds) {
  Machine& late = world.add_follower({"1"});
  ASSERT_TRUE(becomes(late, State::synced, kSecond));
  world.run(20 * kSecond);
  EXPECT_LT(std::abs(world.true_error(follower)), 5 * kMicrosecond);
  EXPECT_LT(follower.read().facts.error, 100 * kMicrosecond);
  EXPECT_EQ(late.read().facts.stratum, root.read().facts.stratum + 2);
  EXPECT_NEAR(late.read().wall().ns - root.read().wall().ns, 0, kMillisecond);
}

TEST_F(Following, HoldoverWidensTheBoundAndEndsWhenTheRootIsBack) {
  world.crash(root);
  ASSERT_TRUE(becomes(follower, State::holdover, 2200 * kMillisecond));
  world.run(600 * kSecond);
  EXPECT_GT(follower.read().facts.error, 120 * kMillisecond);
  world.start(root);
  EXPECT_TRUE(becomes(follower, State::synced, kSecond));
}

TEST_F(Following, ADeadKeeperLosesTimeInsideItsBoundAndARestartLeavesNoGap) {
  world.crash(follower);
  world.run(kHour / 4);
  EXPECT_LT(world.true_error(follower), -300 * kMillisecond);
  world.start(follower);
  EXPECT_FALSE(becomes(follower, State::unsynced, 5 * kSecond));
  EXPECT_LT(std::abs(world.true_error(follower)), kMillisecond);
  EXPECT_GE(follower.status().steps, 1U);
}

TEST_F(Following, AVmThatResumesBehindCatchesUpOnceWhateverItsWallClockDoes) {
  follower.checked = false;  // No clock of its own tells it, so until a reply does, its bound is wrong.
  follower.paused_until = world.now() + 40 * kSecond;
  world.run(40 * kSecond - 1);
  follower.crystal.origin -= 40 * kSecond - 100 * kMillisecond;
  follower.wall_error = -40 * kSecond;
  follower.highest = {};  // Nothing ran to take the readings that the world took meanwhile.
  world.run(250 * kMillisecond);
  follower.checked = true;
  follower.wall_error = 0;
  world.run(5 * kSecond);
  EXPECT_LT(std::abs(world.true_error(follower)), 100 * kMicrosecond);
  EXPECT_NEAR(follower.status().stepped, 40 * kSecond, 200 * kMillisecond);
}

TEST_F(Following, ASuspendCountsAsElapsedTime) {
  follower.checked = false;
  follower.paused_until = world.now() + 30 * kSecond;
  world.run(30 * kSecond - 1);
  follower.crystal.origin -= 30 * kSecond;
  follower.suspended += 30 * kSecond;
  follower.highest = {};
  follower.mute = true;
  world.run(100 * kMillisecond);
  EXPECT_LT(std::abs(world.true_error(follower)), 10 * kMillisecond);
  EXPECT_GT(follower.read().facts.error, kSecond + kDefaultDrift.gain(30 * kSecond));
  follower.mute = false;
  EXPECT_TRUE(world.run_until([&] { return follower.read().facts.error < 20 * kMillisecond; }, 2 * kSecond));
}

TEST_F(Following, AStepIsStoredBeforeItIsShown) {
  world.disk_time = kSecond;
  world.reboot(root);
  root.wall_error = 600 * kSecond;
  world.start(root);
  ASSERT_TRUE(world.run_until([&] { return follower.read().time > ShardTime(600 * kSecond); }, 10 * kSecond));
  world.crash(root);
  world.lose_run_directory(follower);
  follower.follow.clear();
  follower.checked = false;
  EXPECT_GT(world.start(follower).read().time, ShardTime(600 * kSecond));
  EXPECT_EQ(follower.read().facts.root, follower.id);
}

TEST_F(Following, AStepAboveTheLimitIsNotTaken) {
  world.reboot(root);
  root.wall_error = 2 * kHour;
  world.start(root);
  ASSERT_TRUE(becomes(follower, State::unsynced, 3 * kSecond));
  EXPECT_FALSE(becomes(follower, State::synced, 10 * kSecond));
  EXPECT_EQ(follower.status().hold, Hold::behind);
  EXPECT_LT(follower.record->mark, ShardTime(20 * kSecond));
}

TEST_F(Following, AHostThatIsAheadWaitsForTheClusterToPassIt) {
  root.options.resume.downtime = Downtime::skip;
  world.reboot(root);
  world.run(60 * kSecond);
  world.start(root);
  ASSERT_TRUE(becomes(follower, State::unsynced, kSecond));
  world.run(kSecond);
  EXPECT_EQ(follower.status().hold, Hold::ahead);
  EXPECT_NEAR(follower.status().offset, -55 * kSecond, 4 * kSecond);
  world.start(follower);
  EXPECT_FALSE(becomes(follower, State::holdover, 45 * kSecond));
  EXPECT_TRUE(becomes(follower, State::synced, 25 * kSecond));
}

TEST_F(Following, ALoneRootThatJoinsPassesThroughUnsyncedToLowerItsFloor) {
  follower.follow.clear();
  follower.checked = false;  // As a root it has no line until its last steered rate has run out.
  world.start(follower);
  world.run(kSecond);
  ASSERT_EQ(follower.segment.mapping.floor_rate(), Rate{});
  follower.follow = {"0"};
  EXPECT_EQ(state(world.start(follower)), State::unsynced);
  ASSERT_TRUE(becomes(follower, State::synced, 2 * kSecond));
  EXPECT_EQ(follower.segment.mapping.floor_rate(), kSlowestRate);
}

TEST_F(Following, ALiarIsVotedOutAndStaysOutWhenTheOthersFallSilent) {
  Machine &second = world.add_follower({"0"}), &liar = world.add_follower({"0"});
  liar.lie = lie_by(3 * kSecond);
  world.run(2 * kSecond);
  Machine& judge = world.add_follower({"3", "1", "2"});
  ASSERT_TRUE(becomes(judge, State::synced, kSecond));
  EXPECT_EQ(standing(judge), Standing::ahead);
  follower.mute = second.mute = true;
  world.run(10 * kSecond);
  EXPECT_EQ(state(judge), State::holdover);
  liar.lie = {};
  EXPECT_TRUE(becomes(judge, State::synced, kSecond));
}

TEST_F(Following, OfTwoThatDisagreeANewcomerBelievesNeitherAndAMemberItsOwnClock) {
  Machine& judge = world.add_follower({"0", "1"});
  world.run(2 * kSecond);
  follower.lie = lie_by(-kSecond);
  Machine& newcomer = world.add_follower({"0", "1"});
  EXPECT_FALSE(becomes(judge, State::holdover, 5 * kSecond));
  EXPECT_EQ(standing(judge, 1), Standing::behind);
  EXPECT_EQ(standing(newcomer), Standing::no_majority);
  EXPECT_FALSE(newcomer.record);
}

TEST_F(Following, EachKindOfBadUpstreamIsNamedAndLeavesNoRecord) {
  Machine& judge = world.add_follower({"1"});
  const auto verdict = [&](std::function<void(native::Reply&)> lie) {
    follower.lie = std::move(lie);
    world.run(3 * kSecond);
    return standing(judge);
  };
  EXPECT_EQ(verdict([](native::Reply& reply) { reply.t3 += kSecond; }), Standing::impossible);
  EXPECT_EQ(verdict(lie_by(70 * 365 * kDay)), Standing::impossible);
  EXPECT_EQ(verdict([](native::Reply& reply) { reply.facts.stratum = 15; }), Standing::too_deep);
  judge.key = 2;
  EXPECT_EQ(verdict({}), Standing::wrong_key);
  follower.mute = true;
  EXPECT_EQ(verdict({}), Standing::silent);
  EXPECT_FALSE(judge.record);
}

TEST_F(Following, AnotherTimelineIsRefusedUntilTheOperatorRejoins) {
  Machine& stranger = world.add();
  stranger.checked = follower.checked = false;
  world.start(stranger);
  const uint64_t timeline = follower.record->timeline;
  follower.follow = {"2"};
  world.start(follower);
  world.run(5 * kSecond);
  EXPECT_EQ(standing(follower), Standing::other_timeline);
  EXPECT_EQ(follower.record->timeline, timeline);
  world.rejoin(follower);
  ASSERT_TRUE(becomes(world.start(follower), State::synced, kSecond));
  EXPECT_NE(follower.record->timeline, timeline);
}

TEST_F(Following, HostsThatFollowEachOtherDoNotKeepEachOtherSynced) {
  Machine& second = world.add_follower({"1"});
  follower.follow = {"0", "2"};
  world.start(follower);
  unite();
  world.crash(root);
  ASSERT_TRUE(becomes(second, State::holdover, 3 * kSecond));
  EXPECT_FALSE(becomes(follower, State::synced, 30 * kSecond));
  EXPECT_EQ(standing(follower, 1), Standing::loop);
}

TEST_F(Following, ALoopThatNeverHadARootIsNamed) {
  Machine& first = world.add_follower({"3"});
  world.add_follower({"2"});
  world.run(5 * kSecond);
  EXPECT_EQ(standing(first), Standing::loop);
  EXPECT_EQ(state(first), State::unsynced);
}

class Electing : public Scenario {
 protected:
  Electing() {
    for (int i = 0; i < 3; ++i) world.add_member();
    root = &unite(4 * kSecond);
    other = &world.machines[root == &world.machines[0] ? 1 : 0];
    world.run(5 * kSecond);
  }
  bool undisturbed(Nanos length) {
    return !world.run_until([&] { return world.root() != root || root->segment.facts.term != 1; }, length);
  }

  Machine* root;
  Machine* other;
};

TEST_F(Electing, AKilledRootIsReplacedWithinFiveSecondsAndReturnsAsAFollower) {
  world.crash(*root);
  Machine& heir = unite(5 * kSecond);
  EXPECT_EQ(heir.read().facts.term, 2U);
  EXPECT_EQ(other->status().steps, 0U);
  world.start(*root);
  EXPECT_EQ(&unite(kSecond), &heir);
}

TEST_F(Electing, APartitionedRootYieldsToTheNewTermEvenWithoutEtcd) {
  root->side = 1;
  world.run(10 * kSecond);
  EXPECT_EQ(root->status().role, cluster::Role::root);
  world.etcd.up = false;
  root->side = 0;
  EXPECT_EQ(unite(kSecond).read().facts.term, 2U);
}

TEST_F(Electing, TenMinutesWithoutEtcdChangeNothing) {
  world.etcd.up = false;
  EXPECT_TRUE(undisturbed(600 * kSecond));
  world.etcd.up = true;
  EXPECT_TRUE(undisturbed(10 * kSecond));
}

TEST_F(Electing, WithoutEtcdARootRestartsAsRootAndAFollowerRebootsAndFindsIt) {
  world.etcd.up = false;
  world.start(*root);
  EXPECT_TRUE(undisturbed(5 * kSecond));
  world.reboot(*other);
  other->wall_error = 20 * kDay;
  EXPECT_TRUE(becomes(world.start(*other), State::synced, 6 * kSecond));
}

TEST_F(Electing, AnEmptiedEtcdIsSeededAgainBeforeANewcomerCanCreateATimeline) {
  world.etcd.empty();
  root->cut_from_etcd = true;
  Machine& newcomer = world.add_member();
  ASSERT_TRUE(becomes(newcomer, State::synced, 3 * kSecond));
  EXPECT_TRUE(undisturbed(10 * kSecond));
  EXPECT_EQ(world.etcd.record.value_or(Record{}).timeline, root->record->timeline);
}

TEST_F(Electing, ARebootedMemberSeedsAnEmptyEtcdForANewcomerThatStandsFirst) {
  for (Machine& machine : world.machines) world.reboot(machine);
  world.etcd.empty();
  Machine& newcomer = world.add_member();
  world.run(kSecond);
  world.start(*other);
  EXPECT_EQ(&unite(), &newcomer);
  EXPECT_EQ(newcomer.read().facts.term, 2U);
}

TEST_F(Electing, AHostThatCannotStoreItsTermDoesNotTakeTheSeat) {
  other->disk_full = true;
  world.run(3 * kSecond);
  world.crash(*root);
  EXPECT_NE(&unite(5 * kSecond), other);
}

TEST_F(Electing, AfterEveryHostRebootsEvenAStaleOneResumesAboveEveryDurableReading) {
  world.reboot(*other);
  world.run(100 * kSecond);
  const ShardTime last = root->read().time;
  for (Machine& machine : world.machines) world.reboot(machine);
  other->wall_error = -kDay;
  ASSERT_TRUE(becomes(world.start(*other), State::synced, 10 * kSecond));
  EXPECT_GT(other->read().time, last);
  EXPECT_LT(other->read().time, last + cluster::Election::kMarkLead + kSecond);
}

TEST_F(Electing, DowntimeCountsOnceAndTooMuchOfItIsRefused) {
  const ShardTime last = root->read().time;
  for (Machine& machine : world.machines) world.reboot(machine);
  other->wall_error = 40 * kDay;
  EXPECT_FALSE(becomes(world.start(*other), State::synced, 10 * kSecond));
  EXPECT_EQ(other->status().etcd, cluster::EtcdState::refused);
  root->wall_error = 6 * kHour;
  world.start(*root);
  unite();
  EXPECT_NEAR(other->read().time - last, 6 * kHour, 20 * kSecond);
}

TEST_F(Scenario, ALoneRootTakesItsTimelineIntoEtcdWithoutAJump) {
  Machine& first = world.add_lone_root();
  world.run(10 * kSecond);
  first.uses_etcd = true;
  world.start(first);
  world.add_member();
  EXPECT_EQ(&unite(), &first);
  EXPECT_NEAR(first.read().time.ns, world.now(), 10 * kMillisecond);
}

TEST(Scale, TheRootsLoadAndEtcdsGrowNoFasterThanTheCluster) {
  const auto load_per_follower = [](int followers) {
    World world(1);
    world.filter = sync::FilterKind::lowest_rtt;
    for (int i = 0; i <= followers; ++i) world.add_member();
    world.run(8 * kSecond);
    Machine* root = world.root();
    if (root == nullptr) throw std::logic_error("no common root");
    root->requests = world.etcd.requests = world.etcd.keys_read = 0;
    world.run(10 * kSecond);
    const auto each = [&](uint64_t count) { return static_cast<double>(count) / 10 / followers; };
    const std::array load{each(root->requests), each(world.etcd.requests), each(world.etcd.keys_read)};
    std::printf("%d followers, each a second: %.2f pings of the root, %.2f requests of etcd, %.2f keys\n", followers,
                load[0], load[1], load[2]);
    world.crash(*root);
    EXPECT_TRUE(world.run_until([&] { return world.root() != nullptr; }, 6 * kSecond));
    return load;
  };
  const std::array few = load_per_follower(100), many = load_per_follower(1000);
  for (size_t i = 0; i < few.size(); ++i) EXPECT_LT(many[i], few[i] * 1.05);
}

}  // namespace
}  // namespace shardclock::test
