// One of a client's servers: its tracker, and what the client must remember of it between votes.
#pragma once

#include "engine/sync/corrected_clock.h"
#include "engine/sync/tracker.h"

namespace shardclock::sync {

// Its local times are those of the corrected clock.
class Source {
 public:
  explicit Source(const TrackerOptions& options) : tracker_(options) {}

  // `exchange` is on the local clock.
  Update add(const Exchange& exchange, const CorrectedClock& clock);
  // Its estimate no longer counts, until its next exchange.
  void suspend() { suspended_ = true; }
  // The corrected clock has changed pace.
  void restart() { tracker_.restart(); }
  void forget();

  // The tracker's estimate, with a bound that leans less on old exchanges. Empty while it has no vote.
  std::optional<Estimate> estimate() const;
  const Tracker& tracker() const { return tracker_; }
  bool has_answered() const { return has_answered_; }
  // Of its newest exchange.
  HostTime asked_at() const { return asked_at_; }
  const Estimate& newest_limits() const { return newest_limits_; }
  // When an exchange last contradicted those before it.
  HostTime broke_at() const { return broke_at_; }

  // A majority has shown it to be wrong, and it has not agreed with one since.
  bool falseticker = false;

 private:
  Tracker tracker_;
  Estimate newest_limits_;
  Estimate cautious_bound_;
  HostTime asked_at_ = kNever;
  HostTime broke_at_ = kNever;
  bool has_answered_ = false;
  bool suspended_ = false;
};

}  // namespace shardclock::sync
