#include "engine/sync/tracker.h"

#include <gtest/gtest.h>

#include <random>

#include "engine/sync/slew.h"
#include "engine/sync/vote.h"

namespace shardclock::sync {
namespace {

constexpr Nanos kMs = kMillisecond;

Exchange exchange_at(Nanos sent, Nanos up, Nanos down, Nanos offset = 0) {
  return {HostTime(sent), ShardTime(sent + up + offset), ShardTime(sent + up + offset), HostTime(sent + up + down)};
}

Nanos offset_of(const Tracker& tracker) { return tracker.estimate()->time.ns - tracker.estimate()->local.ns; }

TEST(Tracker, ARoundTripBelowZeroIsZeroWithinTheResolutionAndImpossibleBeyond) {
  Tracker tracker({.resolution = kMs});
  EXPECT_EQ(tracker.add({HostTime(0), ShardTime(0), ShardTime(kMs + 1), HostTime(0)}).outcome, Outcome::impossible);
  EXPECT_EQ(tracker.add({HostTime(0), ShardTime(0), ShardTime(kMs), HostTime(0)}).outcome, Outcome::accepted);
  EXPECT_EQ(tracker.median_rtt(), 0);
}

TEST(Tracker, ReportsTheMedianRoundTrip) {
  Tracker tracker;
  for (Nanos sent = 0; const Nanos up : {10, 900, 30}) tracker.add(exchange_at(sent += kSecond, up * kMs, 0));
  EXPECT_EQ(tracker.median_rtt(), 30 * kMs);
}

TEST(Tracker, LowestRttTakesTheBestOfTheLastEleven) {
  Tracker tracker({.filter = FilterKind::lowest_rtt});
  tracker.add(exchange_at(0, 12 * kMs, 10 * kMs));
  for (int second = 1; second <= 11; ++second) {
    EXPECT_EQ(offset_of(tracker), kMs);
    tracker.add(exchange_at(second * kSecond, 20 * kMs, 26 * kMs));
  }
  EXPECT_EQ(offset_of(tracker), -3 * kMs);
}

TEST(Tracker, MedianTakesTheMiddleOfTheLastEightWithoutTheSlowest) {
  Tracker tracker({.filter = FilterKind::median});
  for (Nanos sent = 0; const Nanos up : {20, 22, 24, 26, 28, 30, 32, 34, 200}) {
    tracker.add(exchange_at(sent += kSecond, up * kMs, 20 * kMs));
  }
  EXPECT_EQ(offset_of(tracker), 4 * kMs);
}

TEST(Tracker, OnALanIsWithinMicrosecondsAndNoticesAMillisecondBreakAtOnce) {
  std::mt19937_64 random(1);
  Tracker tracker;
  Nanos sent = 0;
  const auto next = [&](Nanos jump) {
    sent += 50 * kMs;
    const auto delay = [&] { return static_cast<Nanos>(30'000 + random() % 20'000); };
    const Nanos up = delay();
    return tracker.add(exchange_at(sent, up, delay(), sent / 20'000 + jump));
  };
  EXPECT_EQ(next(0).continuity, Continuity::first);
  for (int i = 0; i < 1000; ++i) ASSERT_EQ(next(0).continuity, Continuity::continued);
  EXPECT_NEAR(offset_of(tracker), static_cast<double>(sent) / 20'000, 2000);
  EXPECT_NEAR(to_fraction(tracker.estimate()->rate), 50e-6, 1e-6);
  const Update update = next(-kMs);
  EXPECT_EQ(update.continuity, Continuity::clock_break);
  EXPECT_NEAR(update.jump, -kMs, 20'000);
}

TEST(Tracker, BoundHoldsUnderAnyDelaysWithTheClockAtItsDriftLimit) {
  std::mt19937_64 random(2);
  for (const double rate : {1 - 200e-6, 1 + 199.9e-6}) {
    Tracker tracker({.resolution = 2});
    const auto local = [&](Nanos time) { return HostTime(static_cast<Nanos>(static_cast<double>(time) * rate)); };
    const auto length = [&] { return static_cast<Nanos>(random() % (4 * kSecond) >> random() % 33); };
    for (Nanos now = 0; now < 3 * kHour;) {
      const Nanos t2 = now + length(), t4 = t2 + length();
      const Update update = tracker.add({local(now), ShardTime(t2), ShardTime(t2), local(t4)});
      ASSERT_NE(update.continuity, Continuity::clock_break);
      now = t4 + 2 + 10 * length();
      const Estimate estimate = tracker.estimate()->at(local(now));
      ASSERT_LE(estimate.earliest.ns, now);
      ASSERT_GE(estimate.latest.ns, now);
    }
  }
}

TEST(Slew, IsASmoothstepOverOneSecond) {
  const Slew slew(1000, 0);
  EXPECT_DOUBLE_EQ(slew.gap_after(0), 1000);
  EXPECT_DOUBLE_EQ(slew.gap_after(0.25e9), 843.75);
  EXPECT_DOUBLE_EQ(slew.gap_after(1e9), 0);
}

TEST(Slew, NeverOvershootsOrPassesHalfSpeedHoweverItTakesOver) {
  for (const double gap : {-5e9, -1e6, 0.0, 3e8, 2e9}) {
    for (const double speed : {-0.49, -0.1, 0.0, 0.49}) {
      const Slew slew(gap, speed);
      for (int step = 0; step < 2000; ++step) {
        ASSERT_LE(std::abs(slew.gap_after((step + 1) * 1e7) - slew.gap_after(step * 1e7)), 0.4901e7);
        ASSERT_GE(slew.gap_after(step * 1e7) * gap, 0);
      }
    }
  }
}

Ballot between(int64_t earliest, int64_t latest, uint64_t timeline = 0) {
  return {Estimate{HostTime(), ShardTime((earliest + latest) / 2), ShardTime(earliest), ShardTime(latest)}, timeline};
}

TEST(Vote, NamesWhyEachServerIsOut) {
  std::array ballots = {between(0, 10),  between(4, 14),    between(2, 12),    between(3, 9),
                        between(20, 30), between(-30, -20), between(0, 10, 9), Ballot{}};
  const std::optional<Agreement> agreement = vote(ballots, HostTime());
  ASSERT_TRUE(agreement);
  EXPECT_EQ(agreement->estimate.earliest.ns, 4);
  EXPECT_EQ(agreement->estimate.latest.ns, 9);
  EXPECT_EQ(ballots[0].standing, VoteResult::agreed);
  EXPECT_EQ(ballots[4].standing, VoteResult::ahead);
  EXPECT_EQ(ballots[5].standing, VoteResult::behind);
  EXPECT_EQ(ballots[6].standing, VoteResult::other_timeline);
  EXPECT_EQ(ballots[7].standing, VoteResult::silent);
}

TEST(Vote, AFalseMinorityCannotPushTheTruthOutOfTheBound) {
  std::mt19937_64 random(4);
  const auto some = [&] { return static_cast<int64_t>(random() % 100); };
  for (int round = 0; round < 5000; ++round) {
    std::vector<Ballot> ballots(1 + random() % kMaxServers);
    for (size_t i = 0; i < ballots.size(); ++i) {
      const int64_t centre = 2 * (i + 1) < ballots.size() ? 3 * some() - 150 : 0, earliest = centre - some();
      ballots[i] = between(earliest, centre + some());
    }
    const std::optional<Agreement> agreement = vote(ballots, HostTime());
    ASSERT_TRUE(agreement);
    ASSERT_LE(agreement->estimate.earliest.ns, 0);
    ASSERT_GE(agreement->estimate.latest.ns, 0);
  }
}

}  // namespace
}  // namespace shardclock::sync
