#include "net/reactor/send_delay.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <initializer_list>
#include <random>

#include "engine/sync/tracker.h"

namespace shardclock {
namespace {

constexpr Nanos kBusy = 5 * kMicrosecond, kIdle = 2 * kMillisecond;
constexpr ShardTime kStart(kHour);

void take_row(SendDelay& delays, Nanos idle, Nanos delay) {
  for (size_t i = 0; i < SendDelay::kSamples; ++i) delays.add_sample(idle, kStart, delay);
}

TEST(SendDelay, EachIdleTimeHasNoEstimateUntilItsOwnRowIsWhole) {
  SendDelay delays;
  for (size_t i = 0; i < SendDelay::kSamples; ++i) {
    EXPECT_EQ(delays.estimate(kIdle), 0);
    delays.add_sample(kIdle, kStart, 2300);
  }
  EXPECT_EQ(delays.estimate(kIdle), 2300);
  for (const Nanos other : {-kDay, Nanos{0}, kBusy, 365 * kDay}) EXPECT_EQ(delays.estimate(other), 0);
  take_row(delays, kBusy, 2000);
  EXPECT_EQ(delays.estimate(kBusy), 2000);
  EXPECT_EQ(delays.estimate(kIdle), 2300);
}

TEST(SendDelay, InterruptsAndAStepOfTheWallClockDoNotMoveIt) {
  SendDelay delays;
  for (const Nanos delay : std::initializer_list<Nanos>{5000, 2000, kHour, 1, 2010, 9000, 2005, 4800}) {
    delays.add_sample(kBusy, kStart, delay);
  }
  EXPECT_EQ(delays.estimate(kBusy), 2005);
}

TEST(SendDelay, ASlowSpellNeverTakesItFarAboveTheQuickestSends) {
  SendDelay delays;
  take_row(delays, kIdle, kMillisecond);
  EXPECT_EQ(delays.estimate(kIdle), SendDelay::kLongest);
  take_row(delays, kBusy, 1000);
  take_row(delays, kBusy, 4000);
  EXPECT_EQ(delays.estimate(kBusy), 1000 + SendDelay::kMostAboveQuickest);
  EXPECT_EQ(delays.estimate(kIdle), 1000 + SendDelay::kMostAboveQuickest);
}

TEST(SendDelay, SamplesAreFewAndFewerStillWhereTheKernelGivesNoStamps) {
  for (const Nanos delay : {Nanos{2000}, -kDay}) {
    SendDelay delays;
    size_t samples = 0;
    for (ShardTime now; now < ShardTime(4 * SendDelay::kSampleInterval); now = now + kBusy) {
      if (!delays.wants_sample(kBusy, now)) continue;
      delays.add_sample(kBusy, now, delay);
      ++samples;
    }
    EXPECT_EQ(samples, delay > 0 ? 4 * SendDelay::kSamples : 4);
    EXPECT_EQ(delays.estimate(kBusy), std::max<Nanos>(delay, 0));
  }
}

TEST(SendDelay, SamplingGoesOnOnAnEarlierTimeline) {
  SendDelay delays;
  take_row(delays, kBusy, 2000);
  EXPECT_FALSE(delays.wants_sample(kBusy, kStart + kMillisecond));
  EXPECT_TRUE(delays.wants_sample(kBusy, ShardTime(kSecond)));
}

// The link takes no time at all. Sends are slow after a pause and in spells, yet any of them may be as quick as can be.
TEST(SendDelay, AClientOnAnInstantLinkAcceptsEveryReply) {
  constexpr Nanos kQuickest = 1000, kCostOfStamp = 400, kDwell = 3000;
  std::mt19937_64 random(1);
  SendDelay delays;
  take_row(delays, kBusy, kQuickest + kCostOfStamp);
  const sync::Tracker tracker(sync::TrackerOptions{});
  int too_late = 0;
  ShardTime now = kStart;
  for (int i = 0; i < 20'000; ++i) {
    const Nanos idle = Nanos{10'000} << random() % 14;
    now = now + idle;
    const Nanos slowness = (i / 1000 % 2 == 0 ? 0 : 6000) + idle / 1000;
    const Nanos delay = kQuickest + (random() % 8 == 0 ? 0 : slowness), estimate = delays.estimate(idle);
    if (delays.wants_sample(idle, now)) delays.add_sample(idle, now, delay + kCostOfStamp);
    too_late += estimate > delay ? 1 : 0;
    const sync::Exchange exchange{HostTime(now.ns - kDwell), now - kDwell, now + estimate, HostTime(now.ns + delay)};
    ASSERT_FALSE(tracker.outran_clock(exchange)) << i;
  }
  EXPECT_GT(too_late, 1000);
}

}  // namespace
}  // namespace shardclock
