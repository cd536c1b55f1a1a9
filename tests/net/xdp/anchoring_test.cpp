#include "net/xdp/anchoring.h"

#include <gtest/gtest.h>

#include <random>

namespace shardclock::xdp {
namespace {

// A host whose NTP daemon slews boot time, under a keeper that swings between its fastest and slowest rates.
class XdpAnchoring : public testing::Test {
 protected:
  struct Outcome {
    Nanos worst_miss = 0;
    int uncovered = 0;
  };

  // Refreshes the anchor every `period`, and looks at what it would serve every 100 µs.
  Outcome run(Nanos length, Nanos period) {
    Outcome outcome;
    for (Nanos elapsed = 0; elapsed < length; elapsed += kStep) {
      if (now_.host.ns % (50 * kMillisecond) == 0) steer();
      if (now_.host.ns % period == 0) refresh();
      now_ = {now_.boot + kStep + slew_.gain(kStep), now_.host + kStep};
      if (!anchor_.covers(now_.boot)) {
        ++outcome.uncovered;
        continue;
      }
      const Nanos miss = std::abs(anchor_.at(now_.boot) - publication_.mapping.at(now_.host));
      EXPECT_LE(miss, anchor_.error_at(now_.boot));
      outcome.worst_miss = std::max(outcome.worst_miss, miss);
    }
    return outcome;
  }

  void steer() {
    publication_.mapping = publication_.mapping.extended(now_.host, random_() % 2 == 0 ? kFastestRate : kSlowestRate);
    publication_.decay.heartbeat = now_.host;
  }

  void refresh() {
    const ClockPair sample{now_.boot, now_.host + static_cast<Nanos>(random_() % 41) - 20};
    const std::optional<Rate> rate = meter_.observe(sample);
    anchor_ = rate ? make_anchor(publication_, sample, *rate) : Anchor{};
  }

  static constexpr Nanos kStep = 100 * kMicrosecond;
  std::mt19937_64 random_{1};
  ClockPair now_{BootTime(400 * kDay), HostTime(kHour)};
  Rate slew_;
  Publication publication_{.mapping = Mapping::starting({now_.host + 2 * kMillisecond, ShardTime(kDay)}, kSlowestRate),
                           .facts = {.state = State::synced}};
  RateMeter meter_;
  Anchor anchor_;
};

TEST_F(XdpAnchoring, UnderAnySteadySlewItStaysWithinAMicrosecondThroughEveryBend) {
  for (const Nanos period : {kMillisecond, 5 * kMillisecond}) {
    for (const int ppm : {0, 30, -500, 83'333, -83'333, -100'000}) {
      slew_ = Rate::from_ppm(ppm);
      run(50 * kMillisecond, period);
      const Outcome outcome = run(3 * kSecond, period);
      EXPECT_LE(outcome.worst_miss, Anchor::kTolerance) << ppm;
      EXPECT_EQ(outcome.uncovered, 0) << ppm;
    }
  }
}

TEST_F(XdpAnchoring, TheBoundHoldsWhenTheSlewChangesWithoutWarning) {
  Nanos worst = 0;
  for (int change = 0; change < 2000; ++change) {
    slew_ = Rate::from_ppm(static_cast<int64_t>(random_() % 3) * 101'000 - 101'000);
    worst = std::max(worst, run(static_cast<Nanos>(random_() % 300) * kStep, 5 * kMillisecond).worst_miss);
  }
  EXPECT_GT(worst, 500 * kMicrosecond);
}

TEST_F(XdpAnchoring, OnABusyServerASlewOf500PpmThatStartsOrEndsCostsUnderAMicrosecond) {
  for (int change = 0; change < 200; ++change) {
    slew_ = Rate::from_ppm(change % 2 * 500);
    EXPECT_LE(run(50 * kMillisecond + kStep, kMillisecond).worst_miss, Anchor::kTolerance);
  }
}

TEST_F(XdpAnchoring, AnAnchorThatIsNotRefreshedStaysRightUntilItEnds) {
  run(100 * kMillisecond, kMillisecond);
  const Outcome paused = run(kSecond, kDay);
  EXPECT_LE(paused.worst_miss, Anchor::kTolerance);
  EXPECT_GE(paused.uncovered, (kSecond - Anchor::kLife) / kStep);
}

TEST_F(XdpAnchoring, ASuspendEndsTheAnchorAndIsNotTakenForARate) {
  run(100 * kMillisecond, kMillisecond);
  now_.boot += kHour;
  EXPECT_FALSE(anchor_.covers(now_.boot));
  EXPECT_LE(run(10 * kMillisecond, kMillisecond).worst_miss, Anchor::kTolerance);
  EXPECT_TRUE(anchor_.covers(now_.boot));
}

TEST_F(XdpAnchoring, SteeringLetsAnchorsLiveAndABreakDoesNot) {
  const auto survives = [&](const std::function<void()>& change) {
    const Publication before = publication_;
    change();
    return continues(before, publication_, now_.host);
  };
  for (int turn = 0; turn < 100; ++turn) {
    now_.host += 50 * kMillisecond;
    EXPECT_TRUE(survives([&] { steer(); }));
  }
  EXPECT_FALSE(survives([&] { publication_.mapping = publication_.mapping.stepped(kMicrosecond); }));
  EXPECT_FALSE(survives([&] { publication_.facts.utc_offset -= kSecond; }));
  EXPECT_FALSE(survives([&] { ++publication_.facts.term; }));
  EXPECT_FALSE(survives([&] { publication_.facts.state = State::unsynced; }));
}

TEST_F(XdpAnchoring, AnAnchorCarriesTheDecayOfItsPublication) {
  publication_.decay = {.heartbeat = now_.host, .drift = kDefaultDrift};
  const Anchor late = make_anchor(publication_, {now_.boot, now_.host + 10 * kSecond}, {});
  EXPECT_EQ(late.facts.state, State::holdover);
  EXPECT_GE(late.facts.error, 2 * kMillisecond);
  publication_.facts.state = State::unsynced;
  EXPECT_FALSE(make_anchor(publication_, now_, {}).covers(now_.boot));
}

}  // namespace
}  // namespace shardclock::xdp
