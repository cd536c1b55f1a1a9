// Timers and tickers on stamps and game clocks, driven by the fake clock.
#include <gtest/gtest.h>
#include <shardclock/fake_clock.hpp>
#include <shardclock/own_clock.hpp>
#include <shardclock/timers.hpp>

namespace shardclock {
namespace {

using namespace std::chrono_literals;

TEST(Timer, FromAStampOfAnotherTimelineSaysSoAndDoesNotWait) {
  fake_clock clock;
  timer buff(clock, stamp{1, 0}, 1h);
  EXPECT_EQ(buff.remaining(), 1h);
  clock.set_timeline(2);
  EXPECT_TRUE(buff.foreign());
  EXPECT_THROW(buff.expired(), game_error);
  EXPECT_THROW(buff.wait(), game_error);
  EXPECT_EQ(clock.now(), shard_time());
  clock.set_state(sync_state::unsynced);
  EXPECT_FALSE(buff.foreign() || buff.expired() || buff.wait());
}

TEST(Timer, ThatBeganBeforeAForkRunsOnInIt) {
  fake_clock clock(shard_time(10min));
  clock.fork(2);
  EXPECT_EQ(timer(clock, stamp{1, 0}, 1h).remaining(), 50min);
  EXPECT_TRUE(timer(clock, stamp{1, to_ns(shard_time(11min))}).foreign());
  EXPECT_THROW(timer(clock, stamp{2, INT64_MAX}, 1s), game_error);
}

TEST(GameTimer, StopsForAPauseAndSlowsWithItsClock) {
  fake_clock clock;
  own_clock zone(clock, game_clock(7, shard_time()));
  game_timer buff(zone, stamp{7, 0}, 60s);
  zone.change({0, 1}, 10s);
  clock.advance(1h);
  EXPECT_EQ(buff.remaining(), 50s);
  EXPECT_THROW(buff.wait(), std::logic_error);
  zone.change({1, 10});
  EXPECT_TRUE(buff.wait());
  EXPECT_EQ(clock.now(), shard_time(1h + 502s));
  EXPECT_TRUE(game_timer(zone, stamp{8, 0}).foreign());
}

TEST(GameTicker, TicksInGameTimeAndCountsMissedTicks) {
  fake_clock clock;
  own_clock zone(clock, game_clock(7, shard_time(), {}, {1, 10}));
  game_ticker ticks(zone, {20, 1});
  for (int i = 1; i <= 20; ++i) ASSERT_EQ(ticks.wait().value_or(game_tick{}).number, i);
  EXPECT_EQ(clock.now(), shard_time(10s));
  clock.advance(2s);
  EXPECT_EQ(ticks.wait().value_or(game_tick{}).missed, 3);
}

}  // namespace
}  // namespace shardclock
