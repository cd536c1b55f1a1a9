// What happens to players' clocks and networks, and what their client must make of it.
#include <gmock/gmock.h>

#include "tests/engine/sync/world.h"

namespace shardclock::test {
namespace {

TEST(Client, HasNoTimeBeforeTheFirstReply) {
  World world;
  world.server().reachable = false;
  world.run(5 * kSecond);
  EXPECT_EQ(shardclock_client_time(world.client(), world.local()), SHARDCLOCK_NO_TIME);
  EXPECT_EQ(world.read().state, SHARDCLOCK_UNSYNCED);
  EXPECT_EQ(world.read().tick, SHARDCLOCK_NO_TIME);
}

TEST(Client, BurstsUntilFiveRepliesThenPollsEveryThreeSecondsWithJitter) {
  World world;
  world.frame = kMs;
  world.run(120 * kSecond);
  std::vector<Nanos> gaps;
  for (size_t i = 1; i < world.requests.size(); ++i) gaps.push_back(world.requests[i] - world.requests[i - 1]);
  EXPECT_THAT(std::vector(gaps.begin(), gaps.begin() + 4), testing::Each(500 * kMs));
  const auto [least, most] = std::minmax_element(gaps.begin() + 4, gaps.end());
  EXPECT_NEAR(*least, 2750 * kMs, 50 * kMs);
  EXPECT_NEAR(*most, 3250 * kMs, 51 * kMs);
}

TEST(Client, StopsBurstingAtAServerThatIsDown) {
  World world;
  world.server().reachable = false;
  world.run(70 * kSecond);
  EXPECT_NEAR(world.requests.size(), 20 + 20, 2);
}

TEST(Client, IsInSyncWithinASecondOfBeingPolledAgain) {
  World world;
  world.run(10 * kSecond);
  world.idle(30 * kSecond);
  EXPECT_EQ(world.read().state, SHARDCLOCK_HOLDOVER);
  world.run_soundly(kSecond);
  EXPECT_EQ(world.read().state, SHARDCLOCK_SYNCED);
  EXPECT_LT(world.read().latest_ns - world.read().earliest_ns, 21 * kMs);
}

TEST(Client, StepsForwardOnTheFirstReplyAfterASuspend) {
  for (const Nanos lost : {7300 * kMs, 600 * kSecond}) {
    World world;
    world.run(61 * kSecond);
    world.idle(lost);
    world.move_local_clock(-lost);
    world.server().up = world.server().down = 40 * kMs;
    world.run_until_a_reply();
    EXPECT_NEAR(world.error(), 0, kMs);
    EXPECT_EQ(world.read().steps, 1U);
    EXPECT_EQ(world.read().step_cause, SHARDCLOCK_STEP_CLOCK_BREAK);
    EXPECT_NEAR(world.read().step_ns, lost, kMs);
    world.run_soundly(30 * kSecond);
    EXPECT_EQ(world.read().flags, 0U);
  }
}

TEST(Client, HasNoTimeFromWhenItsClockGoesBackUntilTheNextReply) {
  World world;
  world.run(20 * kSecond);
  world.move_local_clock(-15 * kSecond);
  world.run(kMs);
  EXPECT_EQ(world.read().state, SHARDCLOCK_UNSYNCED);
  world.run_soundly(100 * kMs);
  EXPECT_NEAR(world.error(), 0, kMs);
  EXPECT_EQ(world.read().steps, 1U);
}

TEST(Client, SlewsABackwardCorrectionWithoutGoingBack) {
  for (const Nanos correction : {-150 * kMs, -2 * kSecond}) {
    World world;
    world.run_soundly(20 * kSecond);
    world.shard_start += correction;
    world.run_until_a_reply();
    world.run_soundly(8 * kSecond);
    EXPECT_EQ(world.read().steps, 0U);
    EXPECT_NEAR(world.error(), 0, kMs);
  }
}

TEST(Client, NeverGoesBackByANanosecondInASlew) {
  World world;
  world.local_rate = 1.00015;
  world.run_soundly(60 * kSecond);
  world.shard_start -= 2 * kSecond;
  world.run_until_a_reply();
  for (Nanos now = world.local(); now < world.local() + 7 * kSecond; now += 9973) {
    ASSERT_LE(shardclock_client_time(world.client(), now), shardclock_client_time(world.client(), now + 1));
  }
}

TEST(Client, AReplyStampedBeforeTheLastPollChangesNoTimeAlreadyShown) {
  World world;
  world.run(kSecond);
  const Packet request = world.next_request();
  const Nanos sent = world.local(), stamp = world.truth() - 2 * kSecond;
  world.idle(2 * kSecond);
  world.request();
  const Nanos shown = world.read().shard_ns;
  const Packet reply = world.server().reply_to(request, stamp, stamp);
  ASSERT_EQ(shardclock_client_receive(world.client(), reply.data(), reply.size(), sent + kMs), SHARDCLOCK_ACCEPTED);
  EXPECT_EQ(world.read().shard_ns, shown);
}

TEST(Client, CoversAQueuedLoginAndFollowsTheFirstCleanSample) {
  World world;
  world.server().down = 2 * kSecond;
  world.run_soundly(8 * kSecond);
  EXPECT_NEAR(world.error(), -kSecond, 20 * kMs);
  world.server().down = 10 * kMs;
  world.run_soundly(7 * kSecond);  // A poll, and three seconds of slewing.
  EXPECT_NEAR(world.error(), 0, kMs);
  EXPECT_EQ(world.read().steps, 0U);
}

TEST(Client, StepsToANewTimeline) {
  World world;
  world.shard_start = kDay;
  world.run(20 * kSecond);
  world.shard_start = -15 * kSecond;
  world.server().facts.timeline = 8;
  world.run_until_a_reply();
  EXPECT_NEAR(world.error(), 0, kMs);
  EXPECT_EQ(world.read().timeline, 8U);
  EXPECT_EQ(world.read().step_cause, SHARDCLOCK_STEP_NEW_TIMELINE);
  EXPECT_EQ(world.read().steps, 1U);
}

TEST(Client, DoesNotStepForANewTerm) {
  World world;
  world.run_soundly(20 * kSecond);
  world.server().facts.term = 2;
  world.shard_start += 400 * kMs;
  world.run_until_a_reply();
  world.run_soundly(10 * kSecond);
  EXPECT_EQ(world.read().steps, 0U);
  EXPECT_EQ(world.status(0).term, 2U);
  EXPECT_NEAR(world.error(), 0, kMs);
}

TEST(Client, FlagsALocalClockAtTheWrongRateUntilItRecovers) {
  for (const double rate : {1.05, 1.5, 0.9, 1.002}) {
    World world;
    world.server().jitter = 2 * kMs;
    world.local_rate = rate;
    world.run(60 * kSecond);
    world.run(60 * kSecond, [&] {
      ASSERT_EQ(world.read().flags, SHARDCLOCK_BAD_CLOCK_RATE) << rate;
      ASSERT_LE(world.read().earliest_ns, world.truth()) << rate;
      ASSERT_GE(world.read().latest_ns, world.truth()) << rate;
    });
    world.local_rate = 1;
    world.run(180 * kSecond);
    EXPECT_EQ(world.read().flags, 0U) << rate;
  }
}

TEST(Client, IsExactWhenEveryRoundTripIsZeroOrTheSame) {
  for (const uint32_t filter : {0, 1, 2}) {
    for (const Nanos delay : {Nanos{0}, 25 * kMs}) {
      World world({.filter = filter});
      world.server().up = world.server().down = delay;
      world.run_soundly(400 * kSecond);
      EXPECT_NEAR(world.error(), 0, 100);
      EXPECT_NEAR(world.read().drift_ppm, 0, 0.01);
      EXPECT_EQ(world.read().rtt_ns, 2 * delay);
    }
  }
}

TEST(Client, TracksAHundredPpmForFourHours) {
  World world;
  world.frame = 250 * kMs;
  world.local_rate = 1.0001;
  world.server().jitter = 2 * kMs;
  world.run_soundly(4 * kHour);
  EXPECT_NEAR(world.read().drift_ppm, -100, 2);
  EXPECT_NEAR(world.error(), 0, 300 * kMicrosecond);
  EXPECT_EQ(world.read().steps, 0U);
}

TEST(Client, TimeAndTicksAreExactAndContinuousPastOldLimits) {
  for (const Nanos edge : {30 * kDay, kMs << 31, kMs << 32, (kSecond << 16) / 64, 50 * 365 * kDay}) {
    World world;
    world.server().facts.tick_rate = {64, 1};
    world.shard_start = edge - 10 * kSecond;
    world.frame = 5 * kMs;
    world.run(kSecond);
    int64_t tick = world.read().tick;
    world.run(20 * kSecond, [&] {
      ASSERT_LE(std::abs(world.error()), 100);
      ASSERT_EQ(world.read().tick, world.read().shard_ns / (kSecond / 64));
      ASSERT_THAT(world.read().tick - std::exchange(tick, world.read().tick), testing::Le(1));
    });
  }
}

TEST(Client, KeepsItsAccuracyAndItsBoundFromWifiToALopsidedMobileLink) {
  World world;
  world.server().jitter = kMs;
  world.run_soundly(120 * kSecond);
  world.server().up = 55 * kMs;
  world.server().down = 25 * kMs;
  world.frame = 100 * kMs;
  world.run_soundly(900 * kSecond);
  EXPECT_NEAR(world.error(), 0, 2 * kMs);  // Taken at its word, the new link is 15 ms off.
  EXPECT_EQ(world.read().steps, 0U);
}

TEST(Client, BoundCoversAClockRoundedToATenthOfASecond) {
  World world({.resolution_ns = 100 * kMs});
  world.local_step = 100 * kMs;
  world.server().jitter = 5 * kMs;
  world.run_soundly(300 * kSecond);
  EXPECT_EQ(world.status(0).accepted, world.status(0).sent);
  EXPECT_EQ(world.status(0).breaks, 0U);
}

TEST(Client, BoundIncludesTheServersOwnError) {
  World world;
  world.server().lie = 70 * kMs;
  world.server().facts.error = 70 * kMs;
  world.server().facts.state = State::holdover;
  world.run_soundly(20 * kSecond);
  EXPECT_EQ(world.read().state, SHARDCLOCK_HOLDOVER);
}

TEST(Client, AHintGivesATimeAtOnceAndTheFirstReplyReplacesItInAStep) {
  World world;
  ASSERT_EQ(shardclock_client_hint(world.client(), world.truth() - 300 * kMs, 20, 1, world.local()), 0);
  EXPECT_EQ(world.error(), -300 * kMs);
  EXPECT_EQ(world.read().flags, SHARDCLOCK_HINTED);
  EXPECT_EQ(world.read().tick, 999 * 20 + 14);
  world.run_soundly(30 * kMs);
  EXPECT_NEAR(world.error(), 0, 100);
  EXPECT_EQ(world.read().step_cause, SHARDCLOCK_STEP_HINT_REPLACED);
  shardclock_client_hint(world.client(), 5, 20, 1, world.local());
  EXPECT_NEAR(world.error(), 0, 100);
  EXPECT_EQ(world.read().tick_rate.ticks, 60U);
}

TEST(Servers, OneOfFourThatIsWrongChangesNothing) {
  World world({.servers = 4});
  world.servers[1].lie = 200 * kMs;
  world.servers[1].up = world.servers[1].down = kMs;  // It answers first.
  world.run(60 * kSecond,
            [&] { ASSERT_TRUE(world.read().state == SHARDCLOCK_UNSYNCED || std::abs(world.error()) < 100); });
  EXPECT_EQ(world.read().state, SHARDCLOCK_SYNCED);
  EXPECT_EQ(world.status(1).standing, SHARDCLOCK_AHEAD);
  EXPECT_NEAR(world.status(1).distance_ns, 200 * kMs, 100);
  for (const int honest : {0, 2, 3}) world.servers[honest].reachable = false;
  world.run_soundly(60 * kSecond);
  EXPECT_NEAR(world.error(), 0, kMs);
  EXPECT_EQ(world.read().state, SHARDCLOCK_HOLDOVER);
}

TEST(Servers, TwoThatDisagreeGiveNoTimeAndSaySo) {
  World world({.servers = 2});
  world.servers[1].lie = 200 * kMs;
  world.run(10 * kSecond, [&] { ASSERT_EQ(world.read().state, SHARDCLOCK_UNSYNCED); });
  EXPECT_EQ(world.read().flags, SHARDCLOCK_SERVERS_DISAGREE);
  EXPECT_EQ(world.status(0).standing, SHARDCLOCK_NO_MAJORITY);
}

TEST(Servers, TwoThatFallOutLeaveTheClockInHoldover) {
  World world({.servers = 2});
  world.run(10 * kSecond);
  world.servers[1].lie = 200 * kMs;
  world.run_soundly(30 * kSecond);
  EXPECT_EQ(world.read().flags, SHARDCLOCK_SERVERS_DISAGREE);
  EXPECT_EQ(world.read().state, SHARDCLOCK_HOLDOVER);
}

TEST(Servers, LosingOneCausesNoStepAndASuspendIsStillFollowed) {
  World world({.servers = 2});
  world.servers[1].up = 40 * kMs;
  world.run_soundly(20 * kSecond);
  world.servers[0].reachable = false;
  world.run_soundly(60 * kSecond);
  EXPECT_EQ(world.read().steps, 0U);
  EXPECT_EQ(world.read().state, SHARDCLOCK_SYNCED);
  world.shard_start += 600 * kSecond;
  world.run(4 * kSecond);
  EXPECT_NEAR(world.error(), 0, 16 * kMs);
}

TEST(Servers, AllAreAskedAtOnceAfterASuspend) {
  World world({.servers = 4});
  world.run(31 * kSecond);
  world.shard_start += 600 * kSecond;
  world.run_until_a_reply();
  world.run(50 * kMs);
  EXPECT_NEAR(world.error(), 0, kMs);
  EXPECT_EQ(world.read().steps, 1U);
}

TEST(Servers, TheOnlyOneThatAnswersIsBelievedAfterASecond) {
  World world({.servers = 3});
  world.servers[0].reachable = world.servers[2].reachable = false;
  world.servers[1].facts.tick_rate = {20, 1};
  world.run(1040 * kMs);
  world.run(20 * kMs);
  EXPECT_EQ(world.read().state, SHARDCLOCK_SYNCED);
  EXPECT_EQ(world.read().tick_rate.ticks, 20U);
}

// The root mean square error over ten minutes, on a link that `change` may alter every second.
double typical_error(uint32_t filter, const std::function<void(World&, int)>& change) {
  double sum = 0;
  constexpr int kSeeds = 6, kFirst = 60, kLast = 660;
  for (int seed = 1; seed <= kSeeds; ++seed) {
    World world({.filter = filter}, seed);
    world.frame = 250 * kMs;
    world.local_rate = 1 + (seed - 3.5) * 20e-6;
    world.server().jitter = 2 * kMs;
    for (int second = 0; second < kLast; ++second) {
      change(world, second);
      world.run_soundly(kSecond);
      if (second >= kFirst) sum += std::pow(static_cast<double>(world.error()), 2);
    }
  }
  return std::sqrt(sum / (kSeeds * (kLast - kFirst)));
}

TEST(Envelope, IsTwiceAsCloseAsTheClassicFiltersWhateverTheLinkDoes) {
  const std::map<std::string, std::function<void(World&, int)>> links = {
      {"steady", [](World&, int) {}},
      {"upload", [](World& world, int second) { world.server().up = (second > 200 ? 110 : 10) * kMs; }},
      {"longer route",
       [](World& world, int second) { world.server().up = world.server().down = (second > 100 ? 45 : 10) * kMs; }},
      {"shorter route",
       [](World& world, int second) { world.server().up = world.server().down = (second > 200 ? 10 : 45) * kMs; }},
      {"outage", [](World& world, int second) { world.server().reachable = second < 300 || second > 420; }},
      {"warming", [](World& world, int second) { world.local_rate += second > 200 && second < 400 ? 3e-8 : 0; }},
  };
  for (const auto& [name, change] : links) {
    const double classic =
        std::min(typical_error(SHARDCLOCK_FILTER_LOWEST_RTT, change), typical_error(SHARDCLOCK_FILTER_MEDIAN, change));
    EXPECT_LT(typical_error(SHARDCLOCK_FILTER_ENVELOPE, change), classic / 2) << name;
  }
}

}  // namespace
}  // namespace shardclock::test
