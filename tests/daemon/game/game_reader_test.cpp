// The library and the commands, against real segments.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <shardclock/shardclock.hpp>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <future>

#include "tests/support/clock_requests.h"
#include "tests/support/process.h"
#include "tests/support/published_host.h"

namespace shardclock::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class GameReader : public testing::Test {
 protected:
  Outcome command(const Words& words) const { return shardclock(words + Words{"--run-dir", run_dir}); }
  nlohmann::json json(const Words& words) const { return nlohmann::json::parse(command(words + Words{"--json"}).out); }
  void set_state(State state) {
    host.publication.facts.state = state;
    host.store();
  }

  TempDir home;
  std::string run_dir = home / "run";
  PublishedHost host{run_dir};
  reader clock{run_dir};
};

TEST_F(GameReader, WorksWithoutAGameSegmentAndPicksItUpLater) {
  EXPECT_THROW(named_clock(clock, "world"), game_error);
  EXPECT_FALSE(clock.utc_confirmed());
  EXPECT_EQ(clock.check({PublishedHost::kTimeline, 5}), SHARDCLOCK_GAME_OK);
  EXPECT_TRUE(clock.when(shard_time(48h)));
  EXPECT_FALSE(clock.when(shard_time(1h)));
  EXPECT_EQ(json({"clock", "list"}).size(), 0U);

  host.apply(create_clock("world"));
  host.writer().publish(TimelineFacts{PublishedHost::kTimeline, true, true, Ancestry().forked({9, 100})});
  EXPECT_TRUE(named_clock(clock, "world").now());
  EXPECT_TRUE(clock.utc_confirmed() && clock.is_staging());
  EXPECT_EQ(clock.check({9, 100}), SHARDCLOCK_GAME_OK);
  EXPECT_EQ(clock.check({9, 101}), SHARDCLOCK_GAME_OTHER_CLOCK);
}

TEST_F(GameReader, IgnoresAGameSegmentOfAnotherTimeline) {
  host.apply(create_clock("world"));
  host.writer().publish(TimelineFacts{.timeline = 9, .utc_confirmed = true});
  EXPECT_THROW(named_clock(clock, "world"), game_error);
  EXPECT_FALSE(clock.utc_confirmed());
}

TEST_F(GameReader, APlayerWithTheBytesComputesTheSameNanosecond) {
  host.apply(create_clock("world"));
  const named_clock world(reader(run_dir), "world");
  holder player;
  for (const GameRate rate : {kPaused, GameRate{1, 10}, GameRate{10, 1}, GameRate{1001, 30'000}}) {
    const uint64_t before = world.revision();
    host.apply(set_rate("world", rate, kHour));
    EXPECT_NE(world.revision(), before);
    const game_clock_bytes bytes = *world.bytes();
    ASSERT_EQ(player.hear(bytes.data(), bytes.size()), SHARDCLOCK_GAME_OK);
    host.step(2 * kHour);
    const game_reading now = *world.read();
    EXPECT_EQ(player.read(now.shard), now.time);
    EXPECT_EQ(now.rate, (game_rate{rate.numerator, rate.denominator}));
  }
  host.apply(remove_clock("world"));
  host.apply({.name = "world", .id = 2});
  EXPECT_FALSE(world.now() || world.bytes() || world.revision() != 0);
  EXPECT_EQ(named_clock(clock, "world").read()->id, 2U);
}

TEST_F(GameReader, ANamedClockSaysWhenAReadingIsDue) {
  host.apply(create_clock("world"));
  const named_clock world(clock, "world");
  const game_reading now = *world.read();
  EXPECT_EQ(world.when(now.time + 2h), now.shard + 2h);
  host.apply(pause_clock("world", kHour));
  EXPECT_EQ(world.when(now.time + 30min), now.shard + 30min);
  EXPECT_FALSE(world.when(now.time + 2h));
  host.apply(remove_clock("world"));
  EXPECT_FALSE(world.when(now.time + 30min));
}

TEST_F(GameReader, SleepersNoticeAChangeOfRateAStepAndAnotherTimeline) {
  host.apply(create_clock("world"));
  named_clock world(clock, "world");
  own_clock zone(clock, game_clock(7, *clock.now()));
  const auto in_background = [](auto waiter) {
    auto result = std::async(std::launch::async, [waiter]() mutable { return waiter.wait(); });
    EXPECT_EQ(result.wait_for(20ms), std::future_status::timeout);
    return result;
  };
  auto named = in_background(game_timer(world, *world.now() + 100s));
  auto own = in_background(game_timer(zone, *zone.now() + 100s));
  host.apply(set_rate("world", {1000, 1}, 0));
  zone.change({1000, 1}, 0s);
  EXPECT_TRUE(named.wait_for(30s) == std::future_status::ready && named.get());
  EXPECT_TRUE(own.wait_for(30s) == std::future_status::ready && own.get());

  auto week = in_background(timer(clock, clock.read()->to_stamp(), 168h));
  auto month = in_background(timer(clock, clock.read()->to_stamp(), 720h));
  host.step(7 * kDay);
  EXPECT_TRUE(week.get());
  host.publication.facts.timeline = 9;
  host.store();
  EXPECT_THROW(month.get(), game_error);
}

TEST_F(GameReader, WaitsUntilTheHostHasTime) {
  set_state(State::unsynced);
  EXPECT_FALSE(clock.wait_for_time(1ms));
  EXPECT_EQ(shardclock_open_wait(run_dir.c_str(), kMillisecond), nullptr);
  EXPECT_EQ(errno, ETIMEDOUT);
  EXPECT_THAT(shardclock_open_error(), HasSubstr("unsynced"));
  const std::string later = home / "later";
  auto opened = std::async(std::launch::async, [&] { return reader(shard_clock::forever, later).now(); });
  auto synced = std::async(std::launch::async, [&] { return clock.wait_for_time(shard_clock::forever); });
  EXPECT_EQ(opened.wait_for(20ms), std::future_status::timeout);
  const PublishedHost started(later);
  set_state(State::synced);
  EXPECT_TRUE(opened.get() && synced.get());
}

TEST_F(GameReader, AHandoffIsInOrderBetweenHostsThatAreOffByTheirWholeBounds) {
  constexpr Nanos kError = 5 * kMillisecond;
  PublishedHost behind(home / "behind");
  host.publication.facts.error = kError;
  behind.publication = host.publication;
  behind.store();
  host.step(2 * kError);
  const reader other(home / "behind");

  const reading left = *clock.read();
  const stamp handoff = clock.wait_out_bound(30s);
  EXPECT_GE(handoff.ns, to_ns(left.latest));
  EXPECT_GT(to_ns(clock.read()->earliest), handoff.ns);
  other.wait_past(handoff, 30s);
  EXPECT_TRUE(left.before(*other.read()));

  EXPECT_EQ(shardclock_wait_past(other.handle(), handoff.id, INT64_MAX, kMillisecond), SHARDCLOCK_GAME_TIMED_OUT);
  EXPECT_EQ(shardclock_wait_past(other.handle(), 9, 0, -1), SHARDCLOCK_GAME_OTHER_CLOCK);
}

TEST_F(GameReader, InOtherProcessesNeverGoesBackUnderLateChanges) {
  struct Board {
    std::atomic<int64_t> latest{0}, reads{0}, faults{0};
    std::atomic<bool> done{false};
  };
  Board& board = *new (mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)) Board;
  host.apply(create_clock("world"));
  const named_clock world(clock, "world");
  std::array<pid_t, 2> readers{};
  for (pid_t& pid : readers) {
    if ((pid = fork()) != 0) continue;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (; !board.done; ++board.reads) {
      int64_t must_reach = board.latest;
      const int64_t now = shardclock_named_now(world.handle());
      if (now >= must_reach)
        board.latest.compare_exchange_strong(must_reach, now);
      else if (now != SHARDCLOCK_NO_TIME)
        ++board.faults;
    }
    _exit(0);
  }
  ASSERT_TRUE(eventually([&] { return board.reads > 0; }));
  for (uint32_t change = 0; change < 300; ++change) {
    host.clocks.apply(set_rate("world", {change % 3 * 500, 1}, 0), host.now());
    usleep(200);
    host.writer().publish(host.clocks);
    host.step(kSecond);
  }
  board.done = true;
  for (const pid_t pid : readers) waitpid(pid, nullptr, 0);
  EXPECT_GT(board.latest, 0);
  EXPECT_EQ(board.faults, 0) << "of " << board.reads;
}

TEST_F(GameReader, NowAndClockListShowANamedClock) {
  host.apply(create_clock("world", ClockDowntime::skip));
  host.apply(set_rate("world", {1, 10}, kHour));
  host.apply(pause_clock("world", 10 * kHour));
  host.step(2 * kHour);
  const nlohmann::json now = json({"now", "--clock", "world"});
  EXPECT_EQ(now["rate"], 0.1);
  EXPECT_EQ(now["game_ns"], host.clocks.find("world")->clock.at(ShardTime(now["shard_ns"].get<int64_t>())).value.ns);
  EXPECT_THAT(command({"clock", "list"}).out,
              testing::MatchesRegex("world  downtime skip   0d 01:06:.* at rate 1/10; paused in .* h, at .*\n"));
  EXPECT_EQ(json({"clock", "list"})[0]["pending"][0]["rate"], 0);
  EXPECT_THAT(command({"now", "--clock", "nobody"}).err, HasSubstr("no clock named nobody"));
}

TEST_F(GameReader, ClockRefusesBadWordsBeforeAskingTheDaemon) {
  for (const auto& [words, message] :
       std::vector<std::pair<Words, std::string>>{{{"stop", "world"}, "is not one of"},
                                                  {{"rate", "world"}, "usage: shardclock clock rate NAME RATIO"},
                                                  {{"rate", "world", "1001"}, "is not a rate"},
                                                  {{"rate", "world", "-1"}, "is not a rate"},
                                                  {{"create", "a\nb"}, R"("a\nb" is not a clock's name)"},
                                                  {{"pause", "world", "--downtime", "skip"}, "when a clock is created"},
                                                  {{"pause", "world", "--in", "1s", "--at", "5"}, "not both"},
                                                  {{"remove", "world", "--in", "1s"}, "removed at once"}}) {
    const Outcome outcome = command(Words{"clock"} + words);
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST_F(GameReader, WhenConvertsBothWaysByTheOffsetOfTheTime) {
  UtcHistory history;
  history.observe(ShardTime(0), PublishedHost::kUtcOffset - kHour);
  history.observe(ShardTime(12 * kHour), PublishedHost::kUtcOffset);
  host.writer().publish(PublishedHost::kTimeline, history);
  EXPECT_THAT(command({"when", "0d", "05:00:00.000000"}).out, HasSubstr("2027-01-01T04:00:00.000000Z ± 10.0 ms"));
  EXPECT_EQ(json({"when", "0d 13:00:00"})["utc_ns"], PublishedHost::kUtcOffset + 13 * kHour);
  EXPECT_EQ(json({"when", "0000000000c0ffee:5"})["utc_ns"], PublishedHost::kUtcOffset - kHour + 5);
  EXPECT_EQ(json({"when", "--utc", "2027-01-01T04:00:00Z"})["shard_ns"], 5 * kHour);
  EXPECT_EQ(json({"when", "--utc", "2027-01-01T11:30:00Z"})["match"], "skipped");
  EXPECT_THAT(command({"when", "--utc", "2020-01-01T00:00:00Z"}).err, HasSubstr("before the oldest"));
  EXPECT_THAT(command({"when", "--utc", "1798882200"}).err, HasSubstr("a bare number is nanoseconds"));
  EXPECT_THAT(command({"when", "0000000000000009:5"}).err, HasSubstr("another timeline"));
  EXPECT_THAT(command({"when"}).err, HasSubstr("give either"));
}

}  // namespace
}  // namespace shardclock::test
