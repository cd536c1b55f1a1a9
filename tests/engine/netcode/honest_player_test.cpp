// The real client's stamps, into the real referee.
#include <gtest/gtest.h>

#include "tests/engine/netcode/queues.h"
#include "tests/engine/netcode/simulated_player.h"

namespace shardclock::test {
namespace {

using namespace std::chrono_literals;

TEST(HonestPlayer, RaisesNoFindingThroughSleepsStallsStepsFailoversAndHandoffs) {
  for (uint64_t seed = 1; seed <= 40; ++seed) {
    std::mt19937_64 random(seed);
    const auto any_link = [&] {
      const double floor = 0.1 * (1 << random() % 12), mean = 0.05 * (1 << random() % 10);
      return queue(floor, mean, random());
    };
    const auto up = any_link(), down = any_link();
    SimulatedPlayer player(seed, up, down);
    player.local_rate = 1 + (static_cast<double>(random() % 201) - 100) * 1e-6;
    uint64_t claims = 0, flagged = 0;
    player.on_judgement = [&](const SimulatedPlayer::Input& input, shard_time, const judgement& result) {
      claims += input.claimed ? 1 : 0;
      if (result.findings != 0 && flagged++ == 0) {
        ADD_FAILURE() << "findings " << result.findings << " with seed " << seed << " at " << player.elapsed();
      }
    };
    // Long calms too, so that troubles also come when no grace is left from the one before.
    for (int trouble = 0; trouble < 30; ++trouble) {
      player.play(static_cast<Nanos>(random() % (random() % 2 == 0 ? 3 * kSecond : 60 * kSecond)));
      make_trouble(player, random);
    }
    EXPECT_GT(claims, 5000U);
  }
}

TEST(HonestPlayer, BreaksNoRuleWhenItsLocalClockJumps) {
  for (const Nanos jump : {-kHour, -kSecond, -40 * kMillisecond, 40 * kMillisecond, kSecond, kHour}) {
    SimulatedPlayer player(1, queue(20, 2), queue(20, 2, 2));
    uint32_t findings = 0;
    player.on_judgement = [&](auto&, shard_time, const judgement& result) { findings |= result.findings; };
    player.play(40 * kSecond);
    player.move_local_clock(jump);
    player.play(40 * kSecond);
    EXPECT_EQ(findings & SHARDCLOCK_BROKEN_RULES, 0U) << jump;
  }
}

TEST(HonestPlayer, IsGrantedItsClaimsAgainSoonAfterEachTrouble) {
  std::mt19937_64 random(1);
  SimulatedPlayer player(1, queue(20, 2), queue(20, 2, 2));
  int moved = 0;
  player.on_judgement = [&](const SimulatedPlayer::Input& input, shard_time arrived, const judgement& result) {
    moved += input.claimed != result.granted || arrived - result.granted > 110ms ? 1 : 0;
  };
  for (int trouble = 0; trouble < 40; ++trouble) {
    make_trouble(player, random);
    player.play(30 * kSecond);
    moved = 0;
    player.play(10 * kSecond);
    EXPECT_LE(moved, 3) << "of 300, after trouble " << trouble;
  }
}

}  // namespace
}  // namespace shardclock::test
