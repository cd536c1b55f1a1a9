// Makes anchors. The host's NTP daemon can change boot time's rate at any moment, so the rate is measured, and is
// used only once it has predicted the newest sample.
#pragma once

#include <optional>

#include "engine/time/host_clock.h"
#include "engine/timeline/publication.h"
#include "net/xdp/anchor.h"

namespace shardclock::xdp {

// The two clocks at one moment.
struct ClockPair {
  BootTime boot;
  HostTime host;
};

// Nothing, if they could not be read closely enough together.
std::optional<ClockPair> read_clock_pair(const HostClock& clock);

class RateMeter {
 public:
  // How much faster host time runs than boot time. Nothing at first, and just after the rate has changed.
  std::optional<Rate> observe(const ClockPair& now);

 private:
  // The rate is taken from `older_`, which is one or two of these back.
  static constexpr Nanos kBaseline = 20 * kMillisecond;
  static constexpr Nanos kMaxMiss = 300;

  std::optional<ClockPair> last_;
  ClockPair older_;
  ClockPair newer_;
  std::optional<Rate> rate_;
};

// `now` must be read after `publication`. An unsynced clock gives an anchor that covers no time.
Anchor make_anchor(const Publication& publication, const ClockPair& now, Rate host_rate);

// Whether an anchor from `before` may live on under `after`: true of the keeper's usual turns, and not of a step.
bool continues(const Publication& before, const Publication& after, HostTime now);

}  // namespace shardclock::xdp
