// What real devices and deployments do to a client: frames, stalls, sleeps, speed hacks, balancers and handoffs.
#include "tests/engine/sync/world.h"

namespace shardclock::test {
namespace {

Nanos worst_error(World& world, Nanos length) {
  Nanos worst = 0;
  world.run(length, [&] { worst = std::max(worst, std::abs(world.error())); });
  return worst;
}

TEST(Frames, RepliesKnownToWithinAFrameLeaveAQuarterOfOne) {
  for (const Nanos frame : {kSecond / 144, kSecond / 60, kSecond / 30, kSecond / 10}) {
    for (const Nanos each_way : {kMs / 10, 9 * kMs, 13 * kMs, 18 * kMs, 24 * kMs, 34 * kMs, 70 * kMs}) {
      World world;
      world.frame = frame;
      world.stamping = Stamping::since_last_frame;
      world.server().up = world.server().down = each_way;
      world.server().jitter = kMs / 4;
      world.run_soundly(20 * kSecond);
      EXPECT_LT(worst_error(world, 120 * kSecond), frame / 4 + kMs / 2) << frame << " and " << each_way;
    }
  }
}

TEST(Frames, ALongOneDoesNotMakeAReplySeemQuick) {
  World world;
  world.stamping = Stamping::since_last_frame;
  world.server().up = world.server().down = 100 * kMs;
  world.run_soundly(30 * kSecond);
  for (const size_t sent = world.requests.size(); world.requests.size() == sent;) world.run(world.frame);
  world.wait(200 * kMs);
  world.deliver();
  EXPECT_LT(worst_error(world, 30 * kSecond), world.frame / 4 + kMs / 2);
}

TEST(Frames, LongOnesDuringLoadingLeaveNoErrorBehind) {
  for (const Nanos each_way : {45 * kMs, 95 * kMs}) {
    World world;
    world.stamping = Stamping::since_last_frame;
    world.server().up = world.server().down = each_way;
    world.server().jitter = kMs / 4;
    world.frame = 2 * each_way + 10 * kMs;
    world.run_soundly(20 * kSecond);
    world.frame = kSecond / 60;
    world.run_soundly(15 * kSecond);
    EXPECT_LT(worst_error(world, 60 * kSecond), world.frame / 4 + kMs / 2) << each_way;
  }
}

TEST(Frames, AFirstReplyThatWaitedForALoadingScreenIsPutRightInTwoSeconds) {
  for (const Stamping stamping : {Stamping::frame_time, Stamping::since_last_frame}) {
    for (const Nanos stall : {600 * kMs, 1500 * kMs, 4 * kSecond, 8 * kSecond, 30 * kSecond}) {
      for (const bool polls_first : {false, true}) {
        World world;
        world.stamping = stamping;
        world.send_due();
        world.wait(stall);
        if (polls_first) world.send_due();
        world.deliver();
        world.run_soundly(2 * kSecond);
        EXPECT_LT(worst_error(world, 10 * kSecond), world.frame) << stall;
      }
    }
  }
}

TEST(Reads, OfAnotherMomentLeaveTheClockAlone) {
  World world;
  world.run(10 * kSecond);
  for (const Nanos distance : {kHour, -kSecond}) {
    EXPECT_NEAR(shardclock_client_time_at(world.client(), world.local() + distance), world.truth() + distance, kMs);
  }
  world.run_soundly(kSecond);
  EXPECT_EQ(world.read().state, SHARDCLOCK_SYNCED);
  EXPECT_EQ(world.read().steps, 0U);
}

TEST(Sleep, AfterAResyncTheBoundHoldsUntilTheNetworkIsBack) {
  World world;
  world.run(10 * kSecond);
  const Packet request = world.next_request();
  const Packet before_the_sleep = world.server().reply_to(request, world.truth(), world.truth());
  world.sleep(5 * kSecond);
  world.server().reachable = false;
  shardclock_client_resync(world.client());
  EXPECT_EQ(world.receive(before_the_sleep), SHARDCLOCK_UNKNOWN_NONCE);
  world.run_soundly(15 * kSecond);
  EXPECT_EQ(world.read().state, SHARDCLOCK_HOLDOVER);
  world.server().reachable = true;
  world.run_soundly(6 * kSecond);
  EXPECT_EQ(world.read().state, SHARDCLOCK_SYNCED);
  EXPECT_NEAR(world.read().step_ns, 5 * kSecond, kMs);
  EXPECT_LT(world.read().latest_ns - world.read().earliest_ns, 100 * kMs);
}

TEST(Sleep, ASnapshotFromBeyondTheBoundShowsItAtOnce) {
  World world;
  world.run(10 * kSecond);
  world.sleep(5 * kSecond);
  shardclock_client_saw_server_time(world.client(), world.truth() - 50 * kMs);
  world.run_soundly(50 * kMs);
  EXPECT_NEAR(world.error(), 0, kMs);
}

TEST(Sleep, ASnapshotShowsItEvenBeforeTheNextPoll) {
  World world;
  world.run(10 * kSecond);
  world.idle(5 * kSecond);
  shardclock_client_saw_server_time(world.client(), world.truth());
  EXPECT_EQ(world.read().state, SHARDCLOCK_SYNCED);
  world.sleep(5 * kSecond);
  shardclock_client_saw_server_time(world.client(), world.truth());
  EXPECT_EQ(world.read().state, SHARDCLOCK_HOLDOVER);
  EXPECT_TRUE(world.in_bound());
}

TEST(Sleep, AClockThatStopsForGoodIsNoticedFromThePolls) {
  World world;
  world.run(10 * kSecond);
  world.local_rate = 0;
  world.run(2 * kSecond);
  world.run(20 * kSecond, [&] { ASSERT_TRUE(world.in_bound()); });
  world.local_rate = 1;
  world.run(10 * kSecond, [&] { ASSERT_TRUE(world.in_bound()); });
  EXPECT_NEAR(world.error(), 0, kMs);
}

TEST(Sleep, TwoShortSleepsOnAJitteryLinkAreNoSpeedHack) {
  for (uint64_t seed = 1; seed <= 100; ++seed) {
    World world({}, seed);
    world.server().up = world.server().down = 150 * kMs;
    world.server().jitter = 100 * kMs;
    world.run(30 * kSecond);
    for (const Nanos length : {500 * kMs, 900 * kMs}) {
      world.sleep(length);
      world.run(static_cast<Nanos>(1 + seed % 5) * kSecond);
    }
    world.run(20 * kSecond);
    EXPECT_EQ(world.read().flags, 0U) << seed;
  }
}

TEST(Sleep, RegularPausesAreNoSpeedHack) {
  for (const auto& [pause, awake] :
       {std::pair{3500 * kMs, 29'500 * kMs}, {300 * kMs, 10 * kSecond}, {kHour, 8 * kSecond}}) {
    SCOPED_TRACE(pause);
    World world;
    world.server().jitter = kMs;
    world.run(awake);
    for (int cycle = 0; cycle < 20; ++cycle) {
      world.sleep(pause);
      world.run(4 * kSecond, [&] { ASSERT_EQ(world.read().flags, 0U); });
      ASSERT_LT(worst_error(world, awake - 4 * kSecond), 5 * kMs);
    }
  }
}

TEST(SpeedHack, IsFlaggedAndFollowedAtTheUsualRateOfRequests) {
  for (const uint32_t servers : {1, 3}) {
    for (const double rate : {0.1, 0.25, 0.5, 0.99, 1.01, 2.0, 4.0, 10.0}) {
      World world({.servers = servers});
      for (FakeServer& server : world.servers) server.jitter = kMs;
      world.local_rate = rate;
      world.run(120 * kSecond);
      const size_t sent = world.requests.size();
      world.run(120 * kSecond, [&] {
        ASSERT_EQ(world.read().flags, SHARDCLOCK_BAD_CLOCK_RATE) << rate;
        ASSERT_TRUE(world.in_bound()) << rate;
        ASSERT_LT(std::abs(world.error()), 20 * kMs) << rate;
      });
      EXPECT_LT(world.requests.size() - sent, 50 * servers) << rate;
      EXPECT_NEAR(world.read().drift_ppm / 1e6, 1 / rate - 1, 1e-3 / rate);
      world.local_rate = 1;
      world.run(120 * kSecond);
      EXPECT_EQ(world.read().flags, 0U) << rate;
      EXPECT_NEAR(world.error(), 0, 3 * kMs) << rate;
    }
  }
}

TEST(SpeedHack, IsFoundWhenTheServerHoldsARequestForLongerThanTheSlowClockCounts) {
  for (const double rate : {0.1, 0.5}) {
    for (const Nanos before : {Nanos{0}, 10 * kSecond}) {
      World world;
      world.server().hold = 50 * kMs;
      world.run(before);
      world.local_rate = rate;
      world.run(60 * kSecond);
      world.run(30 * kSecond, [&] {
        ASSERT_EQ(world.read().flags, SHARDCLOCK_BAD_CLOCK_RATE) << rate;
        ASSERT_TRUE(world.in_bound()) << rate;
        ASSERT_LT(std::abs(world.error()), 20 * kMs) << rate;
      });
    }
  }
}

TEST(SpeedHack, AClockJustBeyondMaxDriftNeverLeavesTheBound) {
  for (const double ppm : {-900, -500, 300, 500, 900}) {
    World world;
    world.frame = 100 * kMs;
    world.server().jitter = kMs;
    world.local_rate = 1 + ppm * 1e-6;
    world.run(1200 * kSecond, [&] { ASSERT_TRUE(world.in_bound()) << ppm; });
    EXPECT_EQ(world.read().flags, SHARDCLOCK_BAD_CLOCK_RATE) << ppm;
    EXPECT_NEAR(world.error(), 0, 2 * kMs) << ppm;
  }
}

TEST(SpeedHack, AServerAtTheWrongPaceIsNotTakenForOne) {
  for (const uint32_t servers : {2, 3}) {
    World world({.servers = servers});
    world.run(10 * kSecond);
    world.run(60 * kSecond, [&] {
      world.server().lie += world.frame / 2;
      ASSERT_EQ(world.read().flags & SHARDCLOCK_BAD_CLOCK_RATE, 0U);
      ASSERT_NEAR(world.error(), 0, 20 * kMs);
    });
  }
}

TEST(ServerSteps, AreFollowedInOnePollHoweverOftenTheyCome) {
  for (const uint32_t servers : {1, 3}) {
    for (const Nanos size : {700 * kMs, 4 * kSecond, 7 * kDay}) {
      World world({.servers = servers});
      world.run_soundly(10 * kSecond);
      for (uint32_t step = 1; step <= 6; ++step) {
        world.shard_start += size;
        for (FakeServer& server : world.servers) server.facts.term = step / 2;
        world.run(3400 * kMs);
        EXPECT_NEAR(world.error(), 0, kMs);
        EXPECT_EQ(world.read().steps, step);
        world.run(3 * kSecond, [&] { ASSERT_EQ(world.read().flags, 0U) << size; });
      }
    }
  }
}

TEST(ServerSteps, ALargeOneIsFollowedWhileAnyServerLives) {
  for (const auto& [servers, dead] : {std::pair{2U, 1U}, {3U, 1U}, {3U, 2U}, {5U, 3U}}) {
    for (const Nanos dead_for : {Nanos{0}, 4 * kSecond, 13 * kSecond, 100 * kSecond}) {
      World world({.servers = servers});
      world.run(10 * kSecond);
      for (uint32_t server = 0; server < dead; ++server) world.servers[server].reachable = false;
      world.run(dead_for);
      for (uint32_t step = 1; step <= 2; ++step) {
        world.shard_start += 7 * kDay;
        world.run(3900 * kMs);
        ASSERT_NEAR(world.error(), 0, kMs) << dead << " of " << servers << " for " << dead_for;
        world.run_soundly(20 * kSecond);
        EXPECT_EQ(world.read().state, SHARDCLOCK_SYNCED);
        EXPECT_EQ(world.read().steps, step);
      }
    }
  }
}

TEST(ServerSteps, ALargeOneIsNotFollowedIfTheOthersContradictIt) {
  for (const Nanos others_each_way : {10 * kMs, 400 * kMs}) {
    for (const Nanos outage : {Nanos{0}, 30 * kSecond}) {
      World world({.servers = 3});
      for (FakeServer& server : world.servers) server.up = server.down = others_each_way;
      world.server().up = world.server().down = kMs;
      world.run(10 * kSecond);
      for (FakeServer& server : world.servers) server.reachable = false;
      world.run(outage);
      for (FakeServer& server : world.servers) server.reachable = true;
      world.server().lie = 7 * kDay;
      world.run_soundly(10 * kSecond);
      // Now that it is known to be false, it gains nothing by outlasting them.
      world.servers[1].reachable = world.servers[2].reachable = false;
      world.server().lie = 14 * kDay;
      world.run_soundly(30 * kSecond);
      EXPECT_EQ(world.read().steps, 0U) << others_each_way << " after " << outage;
    }
  }
}

TEST(Servers, TheLastOfThreeCannotMoveTheClockUnlessTheDeviceHasSlept) {
  World world({.servers = 3});
  world.run(10 * kSecond);
  world.servers[0].reachable = world.servers[1].reachable = false;
  world.run(20 * kSecond);
  EXPECT_EQ(world.read().state, SHARDCLOCK_SYNCED);
  world.servers[2].lie = 50 * kSecond;
  world.run_soundly(300 * kSecond);
  EXPECT_NEAR(world.error(), 0, kMs);
  EXPECT_EQ(world.read().state, SHARDCLOCK_HOLDOVER);
  EXPECT_EQ(world.read().flags, SHARDCLOCK_SERVERS_DISAGREE);

  world.servers[2].lie = 0;
  world.sleep(kHour);
  shardclock_client_resync(world.client());
  world.run_soundly(2 * kSecond);
  EXPECT_NEAR(world.error(), 0, kMs);
}

TEST(Servers, OneThatWasVotedOutIsNotBelievedAloneAfterASleep) {
  World world({.servers = 3});
  world.servers[2].lie = 50 * kSecond;
  world.run(10 * kSecond);
  world.servers[0].reachable = world.servers[1].reachable = false;
  shardclock_client_resync(world.client());
  world.run_soundly(30 * kSecond);
  EXPECT_NEAR(world.error(), 0, kMs);
}

TEST(Balancer, BetweenTwoTimelinesLeavesTheClientOnOneThatSaysSo) {
  for (uint64_t seed = 0; seed < 10; ++seed) {
    World world;
    world.frame = 100 * kMs;
    std::mt19937_64 random(seed);
    world.before_request = [&] {
      const bool other = (seed == 0 ? world.requests.size() : random()) % 2 == 0;
      world.server().facts.timeline = other ? 8 : 7;
      world.server().lie = other ? kDay : 0;
    };
    world.run(60 * kSecond);
    world.run(540 * kSecond, [&] { ASSERT_EQ(world.read().flags, SHARDCLOCK_SERVERS_DISAGREE); });
    EXPECT_LE(world.read().steps, seed == 0 ? 0U : 1U);
    EXPECT_LT(world.requests.size(), 215U);

    world.before_request = {};
    world.run(70 * kSecond);
    EXPECT_EQ(world.read().timeline, world.server().facts.timeline);
    EXPECT_EQ(world.read().flags, 0U);
  }
}

TEST(Handoff, ToOtherServersOfTheTimelineIsNoStep) {
  World world;
  world.run_soundly(20 * kSecond);
  for (const uint32_t servers : {3, 1}) {
    const Packet old_reply = world.server().reply_to(world.next_request(), world.truth(), world.truth());
    world.servers.assign(servers, {.up = 60 * kMs, .down = 50 * kMs});
    ASSERT_EQ(shardclock_client_replace_servers(world.client(), servers), 0);
    world.run_soundly(20 * kSecond);
    EXPECT_EQ(world.receive(old_reply), SHARDCLOCK_UNKNOWN_NONCE);
    EXPECT_EQ(world.read().state, SHARDCLOCK_SYNCED);
    EXPECT_NEAR(world.read().rtt_ns, 110 * kMs, kMs);
    EXPECT_EQ(world.read().steps, 0U);
  }
  EXPECT_EQ(shardclock_client_replace_servers(world.client(), 0), -1);
  EXPECT_EQ(shardclock_client_replace_servers(world.client(), 17), -1);
}

}  // namespace
}  // namespace shardclock::test
