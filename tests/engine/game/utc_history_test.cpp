// The history of the UTC offset, and the facts of a timeline.
#include "engine/game/utc_history.h"

#include <gtest/gtest.h>

#include <random>

#include "engine/game/timeline_facts.h"

namespace shardclock {
namespace {

constexpr Nanos kEpoch = 1'800'000'000 * kSecond;
constexpr ShardTime hour(int64_t count) { return ShardTime(count * kHour); }
constexpr WallTime utc_hour(int64_t count) { return WallTime(kEpoch + count * kHour); }

UtcHistory with_a_jump_at_hour_10(Nanos jump, Nanos stepped = 0) {
  UtcHistory history;
  history.observe(hour(1), kEpoch);
  history.observe(hour(10), kEpoch + jump, stepped);
  return history;
}

TEST(UtcHistory, APastTimeKeepsTheUtcThatItHadAcrossAJumpForward) {
  const UtcHistory history = with_a_jump_at_hour_10(5 * kHour);
  EXPECT_EQ(history.to_utc(hour(9)).value.time, utc_hour(9));
  EXPECT_EQ(history.to_utc(hour(10)).value.time, utc_hour(15));
  EXPECT_EQ(history.to_shard(utc_hour(9)).value.time, hour(9));
  EXPECT_EQ(history.to_shard(utc_hour(16)).value.time, hour(11));
  EXPECT_EQ(history.to_shard(utc_hour(12)).value.time, hour(10));
  EXPECT_EQ(history.to_shard(utc_hour(12)).value.match, Match::skipped);
  EXPECT_EQ(history.to_utc(hour(0)).error, GameError::unknown_time);
  EXPECT_EQ(history.to_shard(utc_hour(0)).error, GameError::unknown_time);
  EXPECT_EQ(history.to_utc(ShardTime(INT64_MAX)).error, GameError::overflow);
}

TEST(UtcHistory, AUtcThatOccurredTwiceGivesTheLaterAndSaysSo) {
  const auto result = with_a_jump_at_hour_10(-2 * kHour).to_shard(utc_hour(9)).value;
  EXPECT_EQ(result.time, hour(11));
  EXPECT_EQ(result.match, Match::repeated);
}

TEST(UtcHistory, AStepOfShardTimeRepeatsNoUtc) {
  const UtcHistory history = with_a_jump_at_hour_10(-2 * kHour, 2 * kHour);
  EXPECT_EQ(history.to_shard(utc_hour(9)).value.time, hour(11));
  EXPECT_EQ(history.to_shard(utc_hour(9)).value.match, Match::once);
  EXPECT_EQ(history.to_utc(hour(9)).value.time, utc_hour(8));
  EXPECT_EQ(history.to_utc(hour(9)).value.match, Match::skipped);
}

TEST(UtcHistory, ChangesRarelyUnderDrift) {
  UtcHistory history;
  int changes = 0;
  for (Nanos time = 0; time < kDay; time += kSecond) {
    changes += history.observe(ShardTime(time), kEpoch + time / 1'000'000 + time / kSecond % 7 * kMicrosecond) ? 1 : 0;
  }
  EXPECT_EQ(changes, 9);
}

TEST(UtcHistory, ThatIsBehindAReadingWidensItsError) {
  const UtcHistory history = with_a_jump_at_hour_10(kHour).continued(hour(20), kEpoch + 3 * kHour);
  EXPECT_EQ(history.to_utc(hour(15)).value.error, 2 * kHour);
  EXPECT_EQ(history.to_utc(hour(21)).value.time, utc_hour(24));
}

TEST(UtcHistory, AFlappingWallClockDoesNotBlurTheMonthsBeforeIt) {
  UtcHistory history = with_a_jump_at_hour_10(kHour);
  for (int flap = 0; flap < 1000; ++flap) history.observe(hour(2000) + flap * kSecond, kEpoch + flap % 2 * kHour);
  EXPECT_EQ(history.to_utc(hour(5)).value.error, UtcHistory::kTolerance);
  EXPECT_EQ(history.to_utc(hour(1000)).value.error, UtcHistory::kTolerance);
}

TEST(UtcHistory, WhenFullStillCoversEveryOffsetThatItSaw) {
  std::mt19937_64 random(1);
  UtcHistory history;
  std::vector<std::pair<ShardTime, WallTime>> seen;
  Nanos offset = kEpoch;
  for (int i = 0; i < 10'000; ++i) {
    offset += random() % 200 == 0 ? static_cast<Nanos>(random() % kDay) - kDay / 2 : 4 * kMillisecond;
    history.observe(hour(i), offset);
    seen.emplace_back(hour(i), WallTime(hour(i).ns + offset));
  }
  for (const auto& [shard, utc] : seen) {
    const auto there = history.to_utc(shard).value;
    ASSERT_LE(std::abs(there.time - utc), there.error);
    const auto back = history.to_shard(utc).value;
    ASSERT_TRUE(back.match == Match::repeated || std::abs(back.time - shard) <= back.error);
  }
  EXPECT_EQ(history.periods().size(), UtcHistory::kMaxPeriods);
  EXPECT_LE(history.encode().size(), 20 * UtcHistory::kMaxPeriods);
  EXPECT_EQ(UtcHistory::decode(history.encode()).value, history);
}

TEST(TimelineFacts, AForkOfAForkAcceptsItsAncestorsUpToTheirForks) {
  const TimelineFacts facts{.timeline = 3, .ancestry = Ancestry().forked({1, kHour}).forked({2, 2 * kHour})};
  EXPECT_TRUE(facts.accepts({1, kHour}) && facts.accepts({2, 2 * kHour}) && facts.accepts({3, kDay}));
  EXPECT_FALSE(facts.accepts({1, kHour + 1}) || facts.accepts({4, 0}));
}

}  // namespace
}  // namespace shardclock
