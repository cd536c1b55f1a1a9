// The default filter: offset and drift from the lower envelope of each direction's delays.
//
// Queues only ever add delay, so the quickest packets tell the most, and the quickest request and the quickest reply
// need not belong to one exchange. Against a wrong drift, one direction's floor rises with time and the other's falls.
// So the filter weighs candidate drifts by how well they level both floors, under a prior on real crystals, and takes
// the mean. The offset is the one that makes the two floors equal. The error then falls as 1/n, where averaging gives
// 1/sqrt(n). Where delays thin out towards their floor, the minimum is blurred, and the filter tends to an average.
#pragma once

#include <algorithm>

#include "engine/sync/delays.h"
#include "engine/sync/filter.h"

namespace shardclock::sync {

class EnvelopeFilter final : public Filter {
 public:
  EnvelopeFilter(double max_drift, size_t history);

  Guess add(const Exchange& exchange) override;
  void forget() override;

 private:
  // Units are those of Delays: microseconds, seconds and ppm.
  static constexpr float kCrystalSpread = 33;

  void advance_to(HostTime now);
  void follow_drop(float up_excess, float down_excess);
  void follow_lift();
  void weigh_directions();
  bool refine_drift();
  float offset_correction();
  void adapt_wander(float correction);
  void correct(float microseconds);
  void drop_history();
  size_t history() const { return std::min(up_.size(), down_.size()); }

  Delays up_;
  Delays down_;
  HostTime now_;
  HostTime fitted_at_;
  Nanos offset_ = 0;
  float offset_error_ = 0;
  float max_drift_;
  float drift_ = 0;
  float drift_error_ = kCrystalSpread;
  float prior_drift_ = 0;
  float prior_spread_ = kCrystalSpread;
  float likeness_ = 0;   // From 0 to 1: how well one distribution explains both directions.
  float asymmetry_ = 0;  // Half of what route changes have added to the up floor and not to the down floor.
  float wander_ = 0;
  float trend_ = 0;  // Of recent corrections, in standard errors.
};

}  // namespace shardclock::sync
