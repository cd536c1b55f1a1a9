// Simulated links and crystals. The least delay is the same both ways: no filter can see a fixed asymmetry.
#pragma once

#include <functional>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "engine/sync/exchange.h"

namespace shardclock::accuracy {

inline constexpr int kSessionSeconds = 900;

// Distributions are written out, since those of <random> differ between standard libraries.
class Dice {
 public:
  explicit Dice(uint64_t seed) : bits_(seed) {}

  double uniform(double least = 0, double most = 1);
  double exponential(double mean);
  double normal(double mean, double deviation);
  bool chance(double probability) { return uniform() < probability; }

 private:
  std::mt19937_64 bits_;
};

struct Link {
  // In milliseconds. It may keep state: each session plays a copy.
  using Delay = std::function<double(Dice&, double second)>;

  std::string name;
  std::string description;
  Delay up;
  Delay down;
  std::function<bool(Dice&, double second)> lost = [](Dice&, double) { return false; };
  double warming_ppm = 0;  // How far the crystal's rate moves as the device warms up.
};

std::vector<Link> links();

// The client's clock is the independent variable: true shard time is a function of it.
class Session {
 public:
  Session(Link link, uint64_t seed);

  const std::vector<sync::Exchange>& exchanges() const { return exchanges_; }  // In order of arrival.
  ShardTime truth(HostTime local) const;

 private:
  std::vector<double> offsets_;  // At each local second.
  std::vector<sync::Exchange> exchanges_;
};

}  // namespace shardclock::accuracy
