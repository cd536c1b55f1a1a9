// The default filter: offset and drift from the lower envelope of each direction's delays.
//
// NTP's clock filter keeps the exchange with the lowest round trip, because queues only ever add delay. This one keeps
// the two directions apart, since the quickest request and the quickest reply need not belong to one exchange. Against
// a wrong drift, one direction's floor rises with time and the other's falls. So the filter weighs candidate drifts by
// how well they level both floors, under a prior on real crystals, and takes the mean. The offset is the one that makes
// the two floors equal. delay_model.h says what a floor is on a link that has no sharp one.
#pragma once

#include <algorithm>
#include <optional>

#include "engine/sync/delays.h"
#include "engine/sync/filter.h"
#include "engine/sync/recent.h"

namespace shardclock::sync {

class EnvelopeFilter final : public Filter {
 public:
  EnvelopeFilter(double max_drift, size_t history);

  Guess add(const Exchange& exchange) override;
  void forget() override;

 private:
  // Units are those of Delays: microseconds, seconds and ppm.
  struct Samples {
    Delays::Sample up;
    Delays::Sample down;
  };

  Samples samples_of(const Exchange& exchange) const;
  void start_at(const Exchange& exchange);
  float margin() const;
  bool follow_fall(const Samples& samples);
  void follow_rise();
  void follow_bend(bool quickest_of_several);
  void fit(float elapsed);
  void choose_windows();
  bool refine();
  void correct(float offset, float drift);
  void adapt_wander(float elapsed, float surprise);
  Guess guess_at(HostTime now) const;
  size_t history() const { return std::min(up_.size(), down_.size()); }

  Delays up_;
  Delays down_;
  std::optional<Samples> quickest_;  // Each way, of the exchanges since the last fit.
  HostTime fitted_at_;
  Nanos offset_ = 0;  // At that time.
  float offset_error_ = 0;
  float max_drift_;
  float drift_ = 0;
  float drift_error_;
  float prior_drift_ = 0;
  float prior_spread_;
  Recent<float, Delays::kRun> round_trips_;
  float least_round_trip_ = 0;  // On this route.
  float floor_variance_ = 0;    // That of the last ModelFit.
  float asymmetry_ = 0;         // Half of what route changes have added to the up floor and not to the down floor.
  float wander_;                // Of the drift, in ppm/sqrt(s).
  float trend_ = 0;             // The sum of the recent corrections to the drift, in its standard errors.
};

}  // namespace shardclock::sync
