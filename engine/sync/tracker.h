// One server's exchanges in; its authority's time, the drift and a hard bound out.
//
// A reply cannot arrive before it was sent, nor a request, so every exchange pins the true time between two limits,
// whatever the delays were. The limits part as fast as the local clock may drift, and the bound is the intersection of
// them all. An exchange that misses the bound proves that one of the clocks broke, and the tracker starts again from
// it.
#pragma once

#include "engine/sync/estimate.h"
#include "engine/sync/filter.h"
#include "engine/sync/pace.h"
#include "engine/sync/recent.h"

namespace shardclock::sync {

struct TrackerOptions {
  static constexpr int64_t kMostDriftPpm = 100'000;

  FilterKind filter = FilterKind::envelope;
  Rate max_drift = kDefaultDrift;   // Between the local clock and the authority's; 1 ppm at least.
  Nanos resolution = kMicrosecond;  // The most by which the difference of two local readings may be off.
  size_t history = 256;             // Exchanges that the envelope filter keeps, from 32 to 256, at 16 bytes each.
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
  Update add(const Exchange& exchange) { return add(exchange, exchange); }
  // For a caller that corrects its clock's pace, which is then judged from the exchange as it was measured.
  Update add(const Exchange& exchange, const Exchange& uncorrected);
  // The outcome that add() would give.
  Outcome check(const Exchange& exchange) const;
  // Its round trip is further below zero than resolution and drift explain. Its times must be in range.
  bool outran_clock(const Exchange& exchange) const;
  // The bound that an accepted exchange gives by itself.
  Estimate limits_of(const Exchange& exchange) const;
  void forget();
  // Forgets all but the pace.
  void restart();

  // As of the newest exchange, and never slewed: `estimate()->at(now)` reads it. Empty before the first.
  const std::optional<Estimate>& estimate() const { return estimate_; }
  uint64_t timeline() const { return timeline_; }
  // Of the last 9 exchanges; 0 before the first.
  Nanos median_rtt() const;
  const PaceDetector& pace() const { return pace_; }
  // Those within max_drift.
  PaceRange allowed_paces() const;

 private:
  Continuity narrow_bound(const Exchange& exchange);
  Guess filter(Exchange exchange);
  Guess guess_after_stall(const Exchange& exchange) const;

  std::unique_ptr<Filter> filter_;
  Rate spread_;
  Nanos resolution_;
  Estimate bound_;  // Its time and rate are unused.
  std::optional<Estimate> estimate_;
  uint64_t timeline_ = 0;
  HostTime newest_request_;
  ShardTime newest_arrival_;
  Recent<Nanos, 9> rtts_;  // Of the exchanges that the filter has had.
  Recent<Nanos, 5> arrival_windows_;
  Nanos longest_window_ = 0;  // Of those that the filter's history allows for.
  PaceDetector pace_;
};

}  // namespace shardclock::sync
