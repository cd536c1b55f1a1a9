#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <random>
#include <vector>

#include "engine/sync/delays.h"
#include "engine/sync/filter.h"
#include "engine/sync/float_math.h"

namespace shardclock::sync {
namespace {

// Delays and errors are in microseconds.
using OfTime = std::function<double(double second)>;

class EnvelopeFilter : public testing::Test {
 protected:
  struct Link {
    OfTime up;
    OfTime down = up;
    OfTime ppm = [](double) { return 40; };
    double interval = 3;
    double max_drift = 1e-3;
  };

  double uniform() { return (static_cast<double>(random_() >> 11) + 0.5) * 0x1p-53; }
  double exponential(double mean) { return -mean * std::log(uniform()); }
  double normal() {
    const double radius = std::sqrt(exponential(2));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }
  OfTime queue(double floor, double mean) {
    return [=, this](double) { return floor + exponential(mean); };
  }
  OfTime lan() {
    return [this](double) { return 10 + (uniform() < 0.02 ? 2000 : 20) * uniform(); };
  }

  // A quantile of the errors between two times, over several sessions.
  double error(const Link& link, double from, double until, double quantile = 0.95, int sessions = 12) {
    std::vector<double> errors;
    for (int session = 0; session < sessions; ++session) {
      const auto filter = make_filter(FilterKind::envelope, link.max_drift, Delays::kMaxCapacity);
      double offset = 1e9;
      for (int poll = 0; poll * link.interval < until; ++poll) {
        const double second = poll * link.interval, ppm = link.ppm(second);
        const double sent = second * 1e6, turned = sent + link.up(second), arrived = turned + link.down(second);
        const auto offset_at = [&](double time) { return offset + ppm * (time - sent) * 1e-6; };
        const ShardTime stamp(nanos(turned + offset_at(turned)));
        const Guess guess = filter->add({HostTime(nanos(sent)), stamp, stamp, HostTime(nanos(arrived))});
        if (second >= from) errors.push_back(std::abs(static_cast<double>(guess.offset) / 1e3 - offset_at(arrived)));
        offset += ppm * link.interval;
      }
    }
    std::sort(errors.begin(), errors.end());
    return errors[static_cast<size_t>(quantile * static_cast<double>(errors.size() - 1))];
  }

  static Nanos nanos(double micros) { return std::llround(micros * 1e3); }

  std::mt19937_64 random_{1};
};

TEST(FloatMath, AgreesWithTheCLibrary) {
  for (int power = -3000; power <= 3000; ++power) {
    const float x = std::pow(1.02F, static_cast<float>(power));
    ASSERT_NEAR(log_of(x), std::log(x), 1e-5) << x;
  }
  for (int step = 0; step <= 600; ++step) {
    const float x = static_cast<float>(step) / 100;
    ASSERT_NEAR(decay(x) / std::exp(-x), 1, 0.01) << x;
    ASSERT_NEAR(decay<3>(x / 4) / std::exp(-x / 4), 1, 0.011) << x;
  }
  EXPECT_TRUE(std::isnormal(decay(1e30F)));
}

// A least-squares line through all the offsets is 230 µs off on these two links.
TEST_F(EnvelopeFilter, FindsASharpFloorFarBetterThanAnAverageCan) {
  EXPECT_LT(error({queue(20'000, 1000)}, 300, 600), 80);
}

TEST_F(EnvelopeFilter, AveragesWhereThereIsNoFloor) {
  EXPECT_LT(error({[&](double) { return 20'000 + 1000 * normal(); }}, 300, 600), 300);
}

TEST_F(EnvelopeFilter, ComparesFloorsAndNotMeansWhereTheDirectionsDiffer) {
  EXPECT_LT(error({queue(20'000, 5000), queue(20'000, 1000)}, 300, 600), 250);  // The means are 2,000 off.
}

TEST_F(EnvelopeFilter, DoesNotTakeAFloorThatMovesForADrift) {
  const auto handovers = [&] {
    return [this, floor = 0.0](double second) mutable {
      if (std::fmod(second, 15) == 0) floor = 4000 * uniform();
      return 20'000 + floor + exponential(1000);
    };
  };
  EXPECT_LT(error({handovers(), handovers()}, 300, 900), 600);
}

TEST_F(EnvelopeFilter, RemembersAFloorThroughCongestionLongerThanItsHistory) {
  const OfTime up = [&](double second) {
    return 20'000 + exponential(2000) + (second > 300 ? 1e5 * (1 + uniform()) : 0);
  };
  EXPECT_LT(error({up, queue(20'000, 2000)}, 300, 1300, 1), 1500);
}

TEST_F(EnvelopeFilter, KeepsItsHistoryAcrossALongerRouteAndBack) {
  const OfTime delay = [&](double second) {
    return (second > 300 && second < 600 ? 50'000 : 20'000) + exponential(2000);
  };
  EXPECT_LT(error({delay}, 300, 900), 300);
}

TEST_F(EnvelopeFilter, KeepsTheOffsetOnALongerRouteThatIsLopsided) {
  const auto longer = [&](double by) {
    return [=, this](double second) { return 20'000 + (second > 300 ? by : 0) + exponential(1000); };
  };
  EXPECT_LT(error({longer(20'000), longer(40'000)}, 300, 900), 500);
}

TEST_F(EnvelopeFilter, LeadsAQueueThatIsDrainingAndDoesNotOvershootItsEnd) {
  const OfTime down = [&](double second) { return 20'000 + exponential(2000) + std::max(0.0, 2.1e6 - 1e5 * second); };
  EXPECT_LT(error({queue(20'000, 2000), down}, 12, 13, 1), 350'000);  // The lowest delays are 450,000 off.
  EXPECT_LT(error({queue(20'000, 2000), down}, 21, 60, 1), 10'000);
}

TEST_F(EnvelopeFilter, FindsADriftFarOutsideItsPrior) {
  for (const double ppm : {-190.0, 900.0, -5000.0}) {
    const Link link{.up = queue(20'000, 1000), .ppm = [=](double) { return ppm; }, .max_drift = 0.01};
    EXPECT_LT(error(link, 120, 300), 300) << ppm;
  }
}

TEST_F(EnvelopeFilter, IsExactOnALinkWithoutJitter) {
  for (const double delay : {0.0, 20'000.0}) EXPECT_LT(error({[=](double) { return delay; }}, 30, 900, 1, 1), 0.5);
}

TEST_F(EnvelopeFilter, OnALanIsWithinTwoMicroseconds) {
  EXPECT_LT(error({.up = lan(), .interval = 0.05}, 5, 120, 0.99), 2);
}

TEST_F(EnvelopeFilter, OnALanFollowsARootThatIsSteered) {
  const OfTime ppm = [](double second) { return 2 * std::clamp(second - 30, 0.0, 180.0) - 100; };
  const Link link{.up = lan(), .ppm = ppm, .interval = 0.05};
  EXPECT_LT(error(link, 30, 240, 0.5, 3), 1.5);
  EXPECT_LT(error(link, 30, 240, 1, 3), 15);
}

TEST_F(EnvelopeFilter, OnALanDoesNotTakeASuddenChangeOfRateForAQueue) {
  const Link link{.up = queue(12, 3), .ppm = [](double second) { return second < 30 ? 0 : 20; }, .interval = 0.05};
  EXPECT_LT(error(link, 30, 60, 1), 20);
}

TEST_F(EnvelopeFilter, StaysFiniteUnderAnyDelaysAndIntervals) {
  for (int session = 0; session < 300; ++session) {
    const auto filter = make_filter(FilterKind::envelope, session % 2 == 0 ? 200e-6 : 0.1, random_() % 300);
    const uint64_t shifts = 1 + random_() % 40;
    const auto length = [&] { return static_cast<Nanos>(random_() % (4 * kSecond) >> (32 - random_() % shifts % 33)); };
    Nanos sent = 0;
    for (int poll = 0; poll < 300; ++poll) {
      sent += (session % 3 == 0 ? 300 : 1) * length() + session % 5 * 50 * kMillisecond;
      const ShardTime stamp(sent + length());
      const Guess guess = filter->add({HostTime(sent), stamp, stamp, HostTime(stamp.ns + length())});
      ASSERT_LT(std::abs(guess.offset), kHour) << session << ' ' << poll;
      ASSERT_LE(std::abs(guess.drift), 0.1001) << session << ' ' << poll;
    }
  }
}

}  // namespace
}  // namespace shardclock::sync
