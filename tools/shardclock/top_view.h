// What `top` shows, as lines of text. It is handed its samples, and knows nothing of terminals.
#pragma once

#include <deque>

#include "engine/shm/stats.h"
#include "engine/timeline/publication.h"

namespace shardclock {

enum class Tone : uint8_t { plain, heading, good, warning, bad };

struct TopLine {
  std::string text;
  Tone tone = Tone::plain;
};

struct TopClock {
  std::string name;
  std::string description;
  bool holding = false;
};

struct TopSample {
  Reading now;
  HostTime heartbeat;
  Stats stats;
  std::vector<TopClock> clocks;
};

class TopView {
 public:
  // Rates are those between the last two samples.
  void add(const TopSample& sample);
  // At most `height` lines of at most `width` characters. The longest lists give way first.
  std::vector<TopLine> render(size_t width, size_t height) const;

 private:
  using Lines = std::vector<TopLine>;
  struct Point {
    uint64_t answered, rejected, dwell, bound;
  };

  Lines summary() const;
  Lines problems(size_t width) const;
  Lines history(size_t width) const;
  Lines reactors() const;
  Lines rejections() const;
  Lines upstreams() const;
  Lines clocks() const;
  uint64_t rate(uint64_t count) const;

  std::optional<TopSample> sample_;
  Stats recent_;  // Only its rows and total, counted over `interval_`.
  Nanos interval_ = kSecond;
  std::deque<Point> history_;
};

}  // namespace shardclock
