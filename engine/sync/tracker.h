// One server's exchanges in; its authority's time, the drift and a hard bound out.
//
// A reply cannot arrive before it was sent, nor a request, so every exchange pins the true time between two limits,
// whatever the delays were. The limits part as fast as the local clock may drift, and the bound is the intersection of
// them all. An exchange that misses the bound proves that one of the clocks broke, and the tracker starts again from
// it.
#pragma once

#include "engine/sync/estimate.h"
#include "engine/sync/filter.h"
#include "engine/sync/recent.h"

namespace shardclock::sync {

struct TrackerOptions {
  static constexpr int64_t kMostDriftPpm = 100'000;

  FilterKind filter = FilterKind::envelope;
  Rate max_drift = kDefaultDrift;   // Between the local clock and the authority's; 1 ppm at least.
  Nanos resolution = kMicrosecond;  // The most by which the difference of two local readings may be off.
  size_t history = 128;             // Exchanges that the envelope filter keeps, from 32 to 128, at 16 bytes each.
};

// What an accepted exchange did to the history.
enum class Continuity : uint8_t { continued, first, new_timeline, clock_break };

struct Update {
  Outcome outcome = Outcome::accepted;
  Continuity continuity = Continuity::continued;
  Nanos jump = 0;  // For a break: the new estimate less the old one.
};

class Tracker {
 public:
  explicit Tracker(const TrackerOptions& options = {});

  // Takes any values. A rejected exchange changes nothing. It allocates nothing.
  Update add(const Exchange& exchange);
  // The outcome that add() would give.
  Outcome check(const Exchange& exchange) const;
  void forget();

  // As of the newest exchange, and never slewed: `estimate()->at(now)` reads it. Empty before the first.
  const std::optional<Estimate>& estimate() const { return estimate_; }
  uint64_t timeline() const { return timeline_; }
  // Of the last 9 exchanges; 0 before the first.
  Nanos median_rtt() const;
  // The clock keeps breaking at one pace, so its rate is beyond max_drift. The estimate then follows that pace, and
  // its bound spreads faster.
  bool bad_rate() const { return bad_rate_; }

 private:
  Estimate limits_of(const Exchange& exchange, Rate spread) const;
  Continuity narrow_bound(const Exchange& exchange);
  void note_break(const Exchange& exchange);
  void start_from(const Exchange& exchange);

  std::unique_ptr<Filter> filter_;
  Rate spread_;
  Nanos resolution_;
  Estimate bound_;  // Its time and rate are unused.
  std::optional<Estimate> estimate_;
  uint64_t timeline_ = 0;
  HostTime newest_request_;
  ShardTime newest_arrival_;
  Recent<Nanos, 9> rtts_;

  // The first exchange since the last break, and the stretch between the two breaks before it.
  HostTime started_;
  Nanos starting_offset_ = 0;
  Nanos last_stretch_ = 0;
  double last_pace_ = 0;
  bool bad_rate_ = false;
};

}  // namespace shardclock::sync
