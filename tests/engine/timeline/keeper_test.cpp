#include <gtest/gtest.h>

#include <random>

#include "engine/timeline/local_timeline.h"
#include "tests/engine/timeline/simulated_host.h"

namespace shardclock {
namespace {

class LoneRoot : public testing::Test, public test::SimulatedHost {};

TEST_F(LoneRoot, HandsOutNoTimeBeforeItsFirstPublication) {
  EXPECT_EQ(reader.now(), kNoTime);
  start();
  EXPECT_EQ(reader.now(), ShardTime(0));
}

TEST_F(LoneRoot, AbsorbsAndCountsASourceThatStepsBack) {
  clock.now.host = HostTime(100 * kMillisecond);
  start();
  for (const auto& [move_ms, expected_ms] : {std::pair(50, 50), {-30, 50}, {20, 70}}) {
    clock.now.host += move_ms * kMillisecond;
    turn();
    EXPECT_EQ(reader.now(), ShardTime(expected_ms * kMillisecond));
  }
  EXPECT_EQ(events().backward_jumps, 1U);
}

TEST_F(LoneRoot, WithItsKeeperGoneItIsExactForAMinuteAndLaterMakesUpWhatTheFloorLost) {
  start();
  EXPECT_EQ(reader.read().facts.error, 0);
  clock.advance(59 * kSecond);
  EXPECT_EQ(reader.read().facts.state, State::holdover);
  EXPECT_EQ(reader.now(), ShardTime(59 * kSecond));
  clock.advance(1001 * kSecond);
  EXPECT_NEAR(reader.now().ns, 1059.5 * kSecond, kMillisecond);
  EXPECT_GE(reader.read().latest(), ShardTime(1060 * kSecond));
  turn();
  EXPECT_EQ(reader.now(), ShardTime(1060 * kSecond));
  EXPECT_EQ(reader.read().facts.state, State::synced);
  EXPECT_EQ(events().forward_jumps, 1U);
}

TEST_F(LoneRoot, ASuspendIsElapsedTimeAndNoWallJump) {
  start();
  clock.suspend(kHour);
  run(kSecond);
  EXPECT_EQ(reader.now(), ShardTime(kHour + kSecond));
  EXPECT_EQ(events().forward_jumps, 1U);
  EXPECT_EQ(events().wall_jumps_forward, 0U);
}

TEST_F(LoneRoot, AWallJumpMovesOnlyTheOffsetAndIsReportedOnce) {
  start();
  clock.jump_wall(-kHour);
  const WallTime after = clock.now.wall + Keeper::kPeriod;
  run(kSecond);
  EXPECT_EQ(reader.now(), ShardTime(kSecond));
  EXPECT_EQ(reader.read().wall(), clock.now.wall);
  EXPECT_EQ(events().wall_jumps_backward, 1U);
  EXPECT_EQ(events().last_wall_jump.size, -kHour);
  EXPECT_EQ(events().last_wall_jump.after, after);
}

TEST_F(LoneRoot, ALeapSecondMovesTheOffsetWithoutBeingReported) {
  start({.keeper = {.jump_threshold = -1}});
  clock.jump_wall(-kSecond);
  turn();
  EXPECT_EQ(reader.read().wall(), clock.now.wall);
  clock.jump_wall(5 * kSecond);
  turn();
  EXPECT_EQ(events().last_wall_jump.size, 0);
  clock.jump_wall(5 * kSecond + 1);
  turn();
  EXPECT_EQ(events().wall_jumps_forward, 1U);
}

TEST_F(LoneRoot, ReportsItsHostsNtpStateOrElseLocal) {
  start();
  EXPECT_EQ(reader.read().facts.stratum, kLocalStratum);
  clock.now.ntp = {.synced = true, .max_error = kSecond / 64, .leap = Leap::insert};
  turn();
  const ClockFacts facts = reader.read().facts;
  EXPECT_LT(facts.stratum, kLocalStratum);
  EXPECT_EQ(facts.leap, Leap::insert);
  EXPECT_EQ(facts.utc_error, 1024);
}

TEST_F(LoneRoot, KnowingLessOfUtcNeverClaimsMore) {
  start();
  uint16_t last = 0;
  for (const Nanos error : {50 * kMillisecond, 495 * kMillisecond, 505 * kMillisecond, 1020 * kMillisecond}) {
    clock.now.ntp = {.synced = true, .max_error = error};
    turn();
    EXPECT_LT(reader.read().facts.stratum, kLocalStratum);
    EXPECT_GT(reader.read().facts.utc_error, std::exchange(last, reader.read().facts.utc_error));
  }
  clock.now.ntp = {};
  turn();
  EXPECT_EQ(reader.read().facts.utc_error, last);
}

TEST_F(LoneRoot, AWallClockInAnyYearLeavesASegmentAndARecordThatOpen) {
  for (const int64_t wall : {int64_t{0}, INT64_MAX - kDay}) {
    clock.now.wall = WallTime(wall);
    start();
    run(3 * kSecond);
    EXPECT_TRUE(segment.load()->plausible());
    reboot(0);
  }
  start();
  EXPECT_LT(reader.now(), ShardTime(60 * kSecond));
}

class PerCore : public LoneRoot {
 protected:
  PerCore() {
    pass(0);
    start();
    for (int i = 0; i < 3; ++i, turn()) pass(Keeper::kPeriod);
  }
  // A 2.6 GHz counter.
  void pass(Nanos length) {
    clock.advance(length);
    clock.now.cycles = clock.now.host.ns * 26 / 10 + cycles_off;
  }
  int64_t cycles_off = 0;
};

TEST_F(PerCore, ExtrapolatesTheCycleCounter) {
  LocalTimeline local(reader);
  const ShardTime anchor = local.now();
  clock.now.cycles += 26'000;
  EXPECT_NEAR(local.now() - anchor, 10'000, 1);
}

TEST_F(PerCore, StaysWithinAMicrosecondAndNeverGoesBackWhileTheClockIsSteered) {
  std::mt19937_64 random(1);
  Publication publication = *segment.load();
  publication.mapping = Mapping::starting({clock.now.host, reader.now(), {}}, kSlowestRate);
  segment.store(publication);
  LocalTimeline local(reader);
  ShardTime last = local.now();
  for (int i = 0; i < 200'000; ++i) {
    cycles_off = static_cast<int64_t>(random() % 500);  // Cores disagree a little.
    pass(static_cast<Nanos>(random() % (i % 4 == 0 ? kMillisecond : 50)));
    if (random() % 1000 == 0) {
      const Mapping steered = publication.mapping.extended(clock.now.host, random() % 2 ? kFastestRate : kSlowestRate);
      publication.mapping = steered.stepped(random() % 8 == 0 ? kSecond : 0);
      segment.store(publication);
    }
    const ShardTime now = local.now();
    ASSERT_GE(now, std::exchange(last, now));
    ASSERT_LE(std::abs(now - reader.now()), kMicrosecond);
  }
}

TEST_F(PerCore, ReadsThePublishedClockWhereCyclesDoNotKeepTime) {
  clock.now.cycles = 0;
  run(Keeper::kPeriod);
  LocalTimeline local(reader);
  clock.advance(123);
  EXPECT_EQ(local.now(), reader.now());
}

TEST_F(PerCore, DistrustsTheCounterWhenItsRateChanges) {
  cycles_off = 1'000'000;
  pass(Keeper::kPeriod);
  turn();
  EXPECT_EQ(segment.load()->cycle_scale, 0U);
}

TEST_F(PerCore, FollowsANewTimelineDown) {
  LocalTimeline local(reader);
  ASSERT_GT(local.now(), ShardTime(0));
  retire_record(disk);
  segment.store(without_timeline(*segment.load()));
  start();
  EXPECT_EQ(local.now(), ShardTime(0));
}

}  // namespace
}  // namespace shardclock
