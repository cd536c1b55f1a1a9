#include "engine/netcode/base_delay.h"

#include <cmath>

namespace shardclock::netcode {
namespace {

// The values were chosen by their cost on simulated and recorded links.
constexpr double kSteadyGain = 0.04, kRampGain = 0.4, kErrorGain = 1.0 / 40;
constexpr Millis kLargestStep = 0.6;  // So that wide jitter cannot shake the level.
constexpr Millis kTinyError = 1e-6;   // Keeps the means clear of zero and of denormal numbers.
constexpr Millis kLeastExcess = 2;
constexpr double kDropInMargins = 0.5;  // A delay this far below the level is a new level at once.

constexpr int kRunLength = 6;
constexpr double kDrainingRate = 0.25;  // Delay lost for each unit of time.
// At a tenth of real time, a stall that is further off than this is over before the pacer gets there.
constexpr Millis kWithinReach = 150;
constexpr Nanos kSurgeLife = 100 * kMillisecond;
// How far the level may lead the pacer's delay, in runs' worth of slew. More would gain nothing, and a mistake lasts.
constexpr double kLeadInRuns = 1.5;

}  // namespace

void BaseDelay::add(Millis delay, ShardTime sent, ShardTime now, Millis margin, Millis shown, Millis interval) {
  if (delay > level_ + margin + kLeastExcess) {
    extend_run(delay, now, shown, interval);
  } else {
    run_length_ = 0;
    surge_until_ = now;
    if (delay < level_ - kDropInMargins * margin) {
      dropped_at_ = sent;
      level_ = delay;
    } else {
      follow(std::min({delay, before_[0], before_[1]}));
    }
  }
  before_ = {delay, before_[0]};
}

void BaseDelay::follow(Millis least) {
  const Millis error = least - level_ + kTinyError;
  mean_error_ += kErrorGain * (error - mean_error_);
  mean_error_size_ += kErrorGain * (std::abs(error) + kTinyError - mean_error_size_);
  const double agreement = mean_error_ / mean_error_size_, squared = agreement * agreement;
  level_ += std::clamp((kSteadyGain + kRampGain * squared * squared) * error, -kLargestStep, kLargestStep);
}

void BaseDelay::extend_run(Millis delay, ShardTime now, Millis shown, Millis interval) {
  if (++run_length_ == 1) {
    run_first_ = run_least_ = delay;
    return;
  }
  run_least_ = std::min(run_least_, delay);
  if (const Millis both = std::min(delay, before_[0]); both < shown + kWithinReach) {
    surge_ = both;
    surge_until_ = now + kSurgeLife;
  }
  if (run_length_ < kRunLength) return;
  const Millis length = kRunLength * interval;
  if (run_first_ - delay < kDrainingRate * length) {
    level_ = std::min(run_least_, std::max(level_, shown + kLeadInRuns * kMaxSlew * length));
  }
  run_length_ = 1;
  run_first_ = run_least_ = delay;
}

}  // namespace shardclock::netcode
