#include "engine/timeline/frequency.h"

#include <cstdlib>

namespace shardclock {
namespace {

constexpr size_t kLeastSamples = 15;
constexpr size_t kLeastHistory = 20;  // Ten minutes, in which an NTP daemon has found the frequency.
constexpr size_t kSecondsToReport = 180;
// Crystals are sold as within 100 ppm, and heat moves them by a few.
constexpr Rate kUsualCrystal = Rate::from_ppm(100), kMostWander = Rate::from_ppm(10);
// No clock that works is this far off. chrony slews at up to 83,333 ppm, for hours if need be.
constexpr Rate kSurelySlew = Rate::from_ppm(5000);

bool within(Rate rate, Rate limit) { return std::abs(rate.scaled) <= limit.scaled; }

}  // namespace

void FrequencyEstimator::observe(const ClockSample& now) {
  if (std::abs(now.host - sampled_at_) < kSecond) return;
  sampled_at_ = now.host;
  newest_ = now.ntp.rate;
  samples_.push(newest_.scaled);
  if (samples_.size() < kLeastSamples) return;

  const Rate recent{median_of(sync::Recent(samples_))};
  seconds_beyond_limit_ = within(recent, kLimit) ? 0 : seconds_beyond_limit_ + 1;
  if (now.ntp.synced && within(recent, kSurelySlew) && ++since_history_ >= kShortWindow) {
    since_history_ = 0;
    history_.push(recent.scaled);
    if (history_.size() >= kLeastHistory) usual_ = {median_of(sync::Recent(history_))};
  }
  estimate(recent);
}

void FrequencyEstimator::estimate(Rate recent) {
  const bool usual_overrules =
      usual_ && within(*usual_, kLimit) && !within({recent.scaled - usual_->scaled}, kMostWander);
  if (within(recent, kLimit) && !usual_overrules) {
    frequency_ = recent;
  } else if (usual_) {
    frequency_ = std::clamp(*usual_, Rate{-kLimit.scaled}, kLimit);
  }
}

Rate FrequencyEstimator::starting_rate() const {
  return frequency_.value_or(within(newest_, kUsualCrystal) ? newest_ : Rate{});
}

Rate FrequencyEstimator::beyond_limit() const { return seconds_beyond_limit_ >= kSecondsToReport ? newest_ : Rate{}; }

}  // namespace shardclock
