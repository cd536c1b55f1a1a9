// The client's two promises, as properties over seeded games:
//   1. Its time goes back only in a counted step.
//   2. The true time is inside its bound, from the first moment that it could know of a fault in the local clock.
#include "tests/engine/sync/world.h"

namespace shardclock::test {
namespace {

// Makes its calls in any order, at any intervals, over a link of its own.
class UnrulyGame {
 public:
  explicit UnrulyGame(uint64_t seed)
      : world({.servers = seed % 3 == 0 ? 3U : 1U, .filter = static_cast<uint32_t>(seed / 3 % 3)}, seed),
        random_(seed) {
    for (FakeServer& server : world.servers) {
      server.up = server.down = spread_between(100 * kMicrosecond, 100 * kMs);
      server.jitter = server.up / 8;
    }
    world.stamping = static_cast<Stamping>(below(3));
    world.local_rate = 1 + (static_cast<double>(below(301)) - 150) * 1e-6;
  }

  World world;

  uint64_t below(uint64_t limit) { return random_() % limit; }
  // As often between any two powers of ten.
  Nanos spread_between(Nanos least, Nanos most) {
    const double share = static_cast<double>(below(1000)) / 1000;
    return static_cast<Nanos>(static_cast<double>(least) * std::pow(static_cast<double>(most) / least, share));
  }
  double any_pace() { return static_cast<double>(spread_between(100'000, 10'000'000)) / 1e6; }

  // Calls `check` at each reading, after checking the first promise.
  void play(Nanos length, const std::function<void()>& check = {}) {
    for (const Nanos end = world.truth() + length; world.truth() < end && !testing::Test::HasFatalFailure();) {
      switch (below(4)) {
        case 0: world.send_due(); break;
        case 1: world.deliver(); break;
        case 2: world.wait(spread_between(kMs, below(200) == 0 ? 3 * kSecond : 60 * kMs)); break;
        default: read(check);
      }
    }
  }

  uint32_t breaks() const {
    uint32_t count = 0;
    for (uint32_t server = 0; server < world.servers.size(); ++server) count += world.status(server).breaks;
    return count;
  }

 private:
  void read(const std::function<void()>& check) {
    const shardclock_client_reading now = world.read();
    if (now.state == SHARDCLOCK_UNSYNCED) return;
    ASSERT_TRUE(now.shard_ns >= last_.shard_ns || now.steps != last_.steps) << "it went back at " << world.truth();
    last_ = now;
    if (check) check();
  }

  std::mt19937_64 random_;
  shardclock_client_reading last_{.shard_ns = SHARDCLOCK_NO_TIME};
};

void for_each_game(const std::function<void(UnrulyGame&)>& body) {
  constexpr uint64_t kGames = 120;
  for (uint64_t seed = 1; seed <= kGames && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    UnrulyGame game(seed);
    body(game);
  }
}

TEST(Promises, TimeGoesBackOnlyInAStepWhateverTheLocalClockDoes) {
  for_each_game([](UnrulyGame& game) {
    for (int change = 0; change < 20; ++change) {
      const Nanos size = game.spread_between(kMs, kHour);
      switch (game.below(7)) {
        case 0: game.world.move_local_clock(size); break;
        case 1: game.world.move_local_clock(-size); break;
        case 2: game.world.local_rate = game.any_pace(); break;
        case 3: game.world.local_rate = static_cast<double>(game.below(2)); break;
        case 4: shardclock_client_resync(game.world.client()); break;
        case 5: shardclock_client_hint(game.world.client(), size, 60, 1, game.world.local()); break;
        default: game.world.shard_start += game.below(2) == 0 ? size : -size;
      }
      game.play(game.spread_between(100 * kMs, 20 * kSecond));
    }
  });
}

TEST(Promises, AGoodClockIsAlwaysInsideTheBoundAndNeverFlagged) {
  for_each_game([](UnrulyGame& game) {
    game.play(120 * kSecond, [&] {
      ASSERT_TRUE(game.world.in_bound());
      ASSERT_EQ(game.world.read().flags, 0U);
    });
    EXPECT_EQ(game.breaks(), 0U);
  });
}

TEST(Promises, AfterAJumpTheBoundHoldsFromTheFirstReplyThatShowsIt) {
  for_each_game([](UnrulyGame& game) {
    game.play(20 * kSecond);
    game.world.run(kSecond);
    const Nanos size = game.spread_between(kSecond, kDay);
    game.world.move_local_clock(game.below(2) == 0 ? size : -size);
    game.play(40 * kSecond, [&] {
      ASSERT_TRUE(game.breaks() == 0 || game.world.in_bound()) << game.world.truth();
      ASSERT_EQ(game.world.read().flags & SHARDCLOCK_BAD_CLOCK_RATE, 0U);
    });
    EXPECT_TRUE(game.world.in_bound());
    EXPECT_LT(std::abs(game.world.error()), 100 * kMs);
  });
}

TEST(Promises, AClockThatIsSeenToGoBackIsInsideTheBoundAtOnce) {
  for_each_game([](UnrulyGame& game) {
    game.play(20 * kSecond);
    game.world.run(kSecond);
    game.world.send_due();
    game.world.read();
    game.world.move_local_clock(-game.spread_between(300 * kMs, kDay));
    EXPECT_TRUE(game.world.in_bound());
    game.play(20 * kSecond, [&] { ASSERT_TRUE(game.world.in_bound()) << game.world.truth(); });
  });
}

TEST(Promises, AtAnyPaceTheBoundHoldsFromTheFirstReplyThatShowsIt) {
  for_each_game([](UnrulyGame& game) {
    game.play(static_cast<Nanos>(game.below(2)) * 20 * kSecond);
    const double pace = game.world.local_rate = game.any_pace();
    game.play(200 * kSecond, [&] {
      const bool flagged = (game.world.read().flags & SHARDCLOCK_BAD_CLOCK_RATE) != 0;
      ASSERT_TRUE(game.breaks() == 0 || flagged || game.world.in_bound()) << pace << " at " << game.world.truth();
    });
    EXPECT_NE(game.world.read().flags & SHARDCLOCK_BAD_CLOCK_RATE, 0U) << pace;
    EXPECT_TRUE(game.world.in_bound()) << pace;
  });
}

TEST(Promises, AClockThatStopsIsInsideTheBoundHoweverOftenTheGamePolls) {
  for (const Nanos frame : {20 * kMicrosecond, kMs, kSecond / 60}) {
    for (const Nanos before : {Nanos{0}, 5 * kSecond}) {
      World world;
      world.server().facts.error = 50 * kMs;
      world.run(before);
      world.frame = frame;
      world.local_rate = 0;
      world.run(std::max(kSecond, 300 * frame));
      world.run(kSecond, [&] { ASSERT_TRUE(world.in_bound()) << frame << " after " << before; });
    }
  }
}

TEST(Promises, AfterAnyFaultsAGoodClockIsSyncedAgain) {
  for_each_game([](UnrulyGame& game) {
    World& world = game.world;
    for (FakeServer& server : world.servers) server.hold = static_cast<Nanos>(game.below(2)) * 30 * kMs;
    for (int change = 0; change < 8; ++change) {
      const Nanos size = game.spread_between(kMs, 7 * kDay);
      switch (game.below(8)) {
        case 0: world.move_local_clock(game.below(2) == 0 ? size : -size); break;
        case 1: world.local_rate = game.any_pace(); break;
        case 2: world.local_rate = static_cast<double>(game.below(2)); break;
        case 3: shardclock_client_resync(world.client()); break;
        case 4: shardclock_client_replace_servers(world.client(), world.servers.size()); break;
        case 5: world.servers[game.below(world.servers.size())].reachable = game.below(2) == 0; break;
        case 6: shardclock_client_saw_server_time(world.client(), world.truth()); break;
        default: world.shard_start += size;
      }
      game.play(game.spread_between(100 * kMs, 40 * kSecond));
    }
    world.local_rate = 1;
    for (FakeServer& server : world.servers) server.reachable = true;
    game.play(120 * kSecond);
    world.run(10 * kSecond);
    EXPECT_EQ(world.read().state, SHARDCLOCK_SYNCED);
    EXPECT_TRUE(world.in_bound());
    EXPECT_LT(std::abs(world.error()), 50 * kMs);
  });
}

}  // namespace
}  // namespace shardclock::test
