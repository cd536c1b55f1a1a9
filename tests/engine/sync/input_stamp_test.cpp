// The stamps that an honest player puts on inputs.
#include "tests/engine/sync/world.h"

namespace shardclock::test {
namespace {

class InputStamps : public testing::Test {
 protected:
  Nanos stamp() { return shardclock_client_input_stamp(world.client(), world.local()); }

  // Each frame takes a snapshot, if the link is up, and makes an input.
  void play(Nanos length) {
    world.run(length, [&] {
      if (world.server().reachable) {
        seen = std::max(seen, world.truth() - snapshot_age);
        shardclock_client_saw_server_time(world.client(), seen);
      }
      const Nanos now = stamp();
      ASSERT_GE(now, std::exchange(last, now));
      ASSERT_GE(now, seen);
      ASSERT_LE(now, world.truth());
    });
  }

  World world;
  Nanos snapshot_age = 60 * kMs;
  Nanos seen = SHARDCLOCK_NO_TIME;
  Nanos last = SHARDCLOCK_NO_TIME;
};

TEST_F(InputStamps, ThereIsNoneUntilAServersTimeIsKnown) {
  EXPECT_EQ(stamp(), SHARDCLOCK_NO_TIME);
  shardclock_client_saw_server_time(world.client(), INT64_MAX);
  EXPECT_EQ(stamp(), SHARDCLOCK_NO_TIME);
  shardclock_client_saw_server_time(world.client(), 5 * kSecond);
  EXPECT_EQ(stamp(), 5 * kSecond);
}

TEST_F(InputStamps, TrailTheTrueTimeByTheQuickestReply) {
  play(20 * kSecond);
  EXPECT_NEAR(world.truth() - stamp(), world.server().down, kMs);
}

TEST_F(InputStamps, AreNotInTheFutureWhenAQueuePutsTheClockAhead) {
  world.server().up = 1600 * kMs;
  play(10 * kSecond);
  EXPECT_GT(world.error(), 700 * kMs);
  world.server().up = kMs;
  play(10 * kSecond);
}

TEST_F(InputStamps, KeepTheirRulesThroughAStallASleepAndAStep) {
  play(10 * kSecond);
  world.server().reachable = false;
  play(10 * kSecond);
  EXPECT_NEAR(world.truth() - stamp(), world.server().down, 5 * kMs);
  world.idle(30 * kSecond);
  world.move_local_clock(-30 * kSecond);
  play(2 * kSecond);
  world.server().reachable = true;
  play(10 * kSecond);
  world.shard_start += 7 * kDay;
  play(40 * kSecond);
  EXPECT_NEAR(world.truth() - stamp(), world.server().down, kMs);
}

TEST_F(InputStamps, DoNotFollowAJumpOfTheLocalClock) {
  for (const Nanos jump : {200 * kMs, 2 * kSecond, kHour, -50 * kMs, -kHour}) {
    play(40 * kSecond);
    EXPECT_NEAR(world.truth() - stamp(), world.server().down, kMs);
    world.move_local_clock(jump);
  }
  play(10 * kSecond);
}

TEST_F(InputStamps, StartAgainOnANewTimeline) {
  play(10 * kSecond);
  world.shard_start = 0;
  world.server().facts.timeline = 8;
  world.run(10 * kSecond);
  EXPECT_NEAR(stamp(), world.truth(), kSecond);
}

}  // namespace
}  // namespace shardclock::test
