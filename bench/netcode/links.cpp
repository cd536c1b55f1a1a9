#include "bench/netcode/links.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace shardclock::netcode_bench {

std::vector<Link> links() {
  std::vector<Link> all = accuracy::links();
  std::erase_if(all, [](const Link& link) { return link.name == "warming"; });  // Only its crystal differs.
  const auto add = [&](const char* name, const char* description, const Link::Delay& extra) {
    const Link::Delay delay = [=](Dice& dice, double second) {
      const double queue = dice.exponential(1.5);
      return 16 + queue + extra(dice, second);
    };
    all.push_back({name, description, delay, delay});
  };
  add("spells", "for 25 s in every 70, a fifth of packets are held 30 to 140 ms", [](Dice& dice, double second) {
    return std::fmod(second, 70) > 45 && dice.chance(0.2) ? dice.uniform(30, 140) : 0;
  });
  add("bloat", "a queue fills to 120 ms every 20 s", [](Dice&, double second) { return 6 * std::fmod(second, 20); });
  add("handovers", "35 ms more for 80 ms, every 15 s",
      [](Dice&, double second) { return std::fmod(second, 15) > 14.92 ? 35 : 0; });
  add("stalls", "stops for 0.6 s, once in each 100 s", [](Dice&, double second) {
    const double hundreds = std::floor(second / 100), start = 100 * hundreds + std::fmod(17 * hundreds * hundreds, 90);
    return second > start ? std::max(0.0, 1000 * (start + 0.6 - second)) : 0;
  });
  return all;
}

Link link_named(const std::string& name) {
  for (const Link& link : links()) {
    if (link.name == name) return link;
  }
  throw std::invalid_argument("no link is named " + name);
}

}  // namespace shardclock::netcode_bench
