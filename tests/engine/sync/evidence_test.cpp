// Each sign of a fault by itself, and what the client makes of it.
#include "tests/engine/sync/world.h"

namespace shardclock::test {
namespace {

class Evidence : public testing::Test {
 protected:
  Evidence() { world.run(10 * kSecond); }

  void expect_doubt() const {
    EXPECT_EQ(world.read().state, SHARDCLOCK_HOLDOVER);
    EXPECT_TRUE(world.in_bound());
  }
  Packet true_reply() { return reply_to(world.next_request()); }
  Packet reply_to(const Packet& request) { return world.server().reply_to(request, world.truth(), world.truth()); }

  World world;
};

TEST_F(Evidence, AReadingThatWentBackIsRememberedWhenTheClockHasCaughtUp) {
  world.read();
  world.move_local_clock(-300 * kMs);
  world.read();
  world.idle(400 * kMs);
  expect_doubt();
}

TEST_F(Evidence, AReadingThatWentBackALittleIsInsideItsBound) {
  world.read();
  world.move_local_clock(-50 * kMs);
  world.idle(40 * kMs);
  EXPECT_TRUE(world.in_bound());
}

TEST_F(Evidence, APollThatWentBackALittleIsHoldover) {
  world.send_due();
  world.move_local_clock(-50 * kMs);
  world.send_due();
  expect_doubt();
}

TEST_F(Evidence, APollThatWentFarBackLosesTheTimeAndTheOpenRequests) {
  const Packet reply = true_reply();
  world.move_local_clock(-500 * kMs);
  world.send_due();
  EXPECT_EQ(world.read().state, SHARDCLOCK_UNSYNCED);
  EXPECT_EQ(world.receive(reply), SHARDCLOCK_UNKNOWN_NONCE);
}

TEST_F(Evidence, APollLongBeforeAReadingDoesNotLeaveTheTimeStandingStill) {
  world.move_local_clock(kHour);
  world.read();
  world.move_local_clock(-kHour);
  world.run(kSecond);
  EXPECT_NEAR(world.error(), 0, kMs);
}

TEST_F(Evidence, AReplyFromBeforeItsRequestIsHoldover) {
  const Packet reply = true_reply();
  world.move_local_clock(-50 * kMs);
  EXPECT_EQ(world.receive(reply), SHARDCLOCK_IMPOSSIBLE);
  expect_doubt();
}

TEST_F(Evidence, SnapshotsThatAreAlwaysAheadAreDoubtedOnce) {
  const auto see = [&] { shardclock_client_saw_server_time(world.client(), world.truth() + 10 * kSecond); };
  world.run(kSecond, see);
  world.run(20 * kSecond, [&] {
    see();
    ASSERT_EQ(world.read().state, SHARDCLOCK_SYNCED);
  });
}

TEST_F(Evidence, NoHandoffRepeatsTheNoncesOfAnother) {
  shardclock_client_replace_servers(world.client(), 1);
  const Packet reply = true_reply();
  shardclock_client_replace_servers(world.client(), 1);
  world.request();
  EXPECT_EQ(world.receive(reply), SHARDCLOCK_UNKNOWN_NONCE);
}

TEST(Stop, ARequestThatLeftDuringOneMovesNeitherTheBoundNorTheTime) {
  for (Nanos length = 2 * kSecond; length < 3500 * kMs; length += kSecond / 60) {
    World world;
    world.server().up = world.server().down = 450 * kMs;
    world.run(10 * kSecond);
    world.local_rate = 0;
    world.run(length);
    world.local_rate = 1;
    world.run(12 * kSecond, [&] { ASSERT_TRUE(world.in_bound()) << length; });
    EXPECT_EQ(world.read().state, SHARDCLOCK_SYNCED);
    ASSERT_NEAR(world.error(), 0, kMs) << length;
  }
}

TEST(Pace, OneJumpAfterTheFirstReplyIsNotTakenForOne) {
  World world;
  world.run_until_a_reply();
  world.sleep(300 * kMs);
  world.run(10 * kSecond, [&] { ASSERT_EQ(world.read().flags, 0U); });
}

TEST(Pace, AppliesToReadingsFromTheMomentThatItIsFound) {
  World world({.servers = 3});
  world.servers[1].up = world.servers[2].up = 100 * kMs;
  world.run(10 * kSecond);
  world.local_rate = 0.25;
  world.run(60 * kSecond, [&] {
    ASSERT_NEAR(world.read().shard_ns, shardclock_client_time_at(world.client(), world.local()), kMicrosecond);
  });
  EXPECT_EQ(world.read().flags, SHARDCLOCK_BAD_CLOCK_RATE);
}

TEST(Survivor, OfThreeEndsTheDoubtAfterASleep) {
  World world({.servers = 3});
  world.run(10 * kSecond);
  world.servers[0].reachable = world.servers[1].reachable = false;
  world.sleep(5 * kSecond);
  shardclock_client_resync(world.client());
  world.run_soundly(2 * kSecond);
  EXPECT_NEAR(world.error(), 0, kMs);
}

TEST(Survivor, OfTwoMayMoveTheClock) {
  World world({.servers = 2});
  world.run(10 * kSecond);
  world.server().reachable = false;
  world.run(20 * kSecond);
  world.shard_start += 50 * kSecond;
  world.run(4 * kSecond);
  EXPECT_NEAR(world.error(), 0, kMs);
}

TEST(Survivor, OfThreeGainsNoSayByALargeStep) {
  World world({.servers = 3});
  world.run(10 * kSecond);
  world.servers[0].reachable = world.servers[1].reachable = false;
  world.shard_start += kDay;
  world.run(10 * kSecond);
  for (const Nanos lie : {50 * kSecond, -kDay}) {
    world.servers[2].lie = lie;
    world.run_soundly(20 * kSecond);
    EXPECT_NEAR(world.error(), 0, kMs);
  }
}

}  // namespace
}  // namespace shardclock::test
