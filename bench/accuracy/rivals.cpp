#include "bench/accuracy/rivals.h"

#include <cmath>

#include "engine/sync/recent.h"

namespace shardclock::accuracy {
namespace {

using sync::Exchange;
using sync::Guess;
using Window = std::span<const Exchange>;

std::vector<Exchange> quickest_first(Window window) {
  std::vector<Exchange> sorted(window.begin(), window.end());
  std::sort(sorted.begin(), sorted.end(), [](const Exchange& a, const Exchange& b) { return a.rtt() < b.rtt(); });
  return sorted;
}

Guess lowest_rtt(Window window) { return {quickest_first(window).front().offset()}; }

Guess median(Window window) {
  std::vector<Nanos> offsets;
  for (const Exchange& exchange : quickest_first(window)) offsets.push_back(exchange.offset());
  if (offsets.size() > 1) offsets.pop_back();
  return {sync::median_of(offsets)};
}

// Of the exchanges within a standard deviation of the median round trip.
Guess trimmed_mean(Window window) {
  const std::vector<Exchange> sorted = quickest_first(window);
  const auto count = static_cast<double>(window.size());
  double mean = 0, variance = 0;
  for (const Exchange& exchange : sorted) mean += static_cast<double>(exchange.rtt()) / count;
  for (const Exchange& exchange : sorted) variance += std::pow(static_cast<double>(exchange.rtt()) - mean, 2) / count;
  const Nanos limit = sorted[sorted.size() / 2].rtt() + std::llround(std::sqrt(variance));
  Nanos sum = 0, kept = 0;
  for (; kept < std::ssize(sorted) && sorted[kept].rtt() <= limit; ++kept) sum += sorted[kept].offset();
  return {sum / kept};
}

Guess lowest_each_way(Window window) {
  Nanos up = INT64_MAX, down = INT64_MAX;
  for (const Exchange& exchange : window) {
    up = std::min(up, exchange.t2.ns - exchange.t1.ns);
    down = std::min(down, exchange.t4.ns - exchange.t3.ns);
  }
  return {(up - down) / 2};
}

// Least squares, trusting an exchange less the slower it was, with a ridge that holds the drift near 0 at first.
Guess regression(Window window) {
  const std::vector<Exchange> sorted = quickest_first(window);
  const Nanos quickest = sorted.front().rtt(), tolerance = sorted[sorted.size() / 4].rtt() - quickest + kMicrosecond;
  double w = 0, wx = 0, wy = 0, wxx = 1 / std::pow(100e-6, 2), wxy = 0;
  for (const Exchange& exchange : window) {
    const double weight = std::pow(static_cast<double>(exchange.rtt() - quickest + tolerance), -2);
    const auto x = static_cast<double>(exchange.t4 - window.back().t4);
    const auto y = static_cast<double>(exchange.offset() - window.back().offset());
    w += weight;
    wx += weight * x;
    wy += weight * y;
    wxx += weight * x * x;
    wxy += weight * x * y;
  }
  const double drift = (w * wxy - wx * wy) / (w * wxx - wx * wx);
  return {window.back().offset() + std::llround((wy - drift * wx) / w), drift};
}

}  // namespace

std::vector<Rival> rivals() {
  std::vector<Rival> all;
  for (const size_t window : {4, 8, 16, 32, 64, 128}) {
    const std::string size = " of " + std::to_string(window);
    all.insert(all.end(), {{"lowest RTT" + size, lowest_rtt, window},
                           {"median" + size, median, window},
                           {"trimmed mean" + size, trimmed_mean, window},
                           {"lowest each way" + size, lowest_each_way, window},
                           {"regression" + size, regression, window}});
  }
  return all;
}

}  // namespace shardclock::accuracy
