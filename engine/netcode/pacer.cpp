#include "engine/netcode/pacer.h"

#include <algorithm>
#include <cmath>

namespace shardclock::netcode {
namespace {

// A snapshot is overdue once it has taken this share of the margin more than the base delay.
constexpr double kOverdueShare = 0.1;
// A wait is decided frame by frame, so one long frame does not count as a long wait.
constexpr Nanos kLongestFrame = 50 * kMillisecond;
// A spike is this far above the margin, and twice as high.
constexpr Millis kLeastSpike = 5;
constexpr double kJitterGain = 1.0 / 16, kLateShareSamples = 1000;
// Sums that decay for ever would become denormal numbers, which are slow.
constexpr double kNegligible = 1e-9;

constexpr Nanos slew_in(Nanos elapsed) { return elapsed / static_cast<Nanos>(1 / kMaxSlew); }

double smoothed(double mean, double value, double gain) {
  const double next = mean + gain * (value - mean);
  return next < kNegligible ? 0 : next;
}

}  // namespace

Pacer::Pacer(Stream stream, Nanos penalty) : stream_(stream), penalty_(penalty), margin_(price()) {}

void Pacer::set_penalty(Nanos penalty) {
  penalty_ = penalty;
  margin_.set_price(price());
}

bool Pacer::add(ShardTime sent, ShardTime arrived, ShardTime now) {
  if (!usable(sent) || !usable(arrived) || !usable(now) || std::abs(arrived - sent) > kLongestDelay) return false;
  const Millis delay = to_millis(std::max<Nanos>(arrived - sent, 0));
  // An input has the lead of when it left, and a snapshot the delay of when it came.
  const ShardTime decided = stream_ == Stream::inputs ? sent : arrived;
  if (samples_ == 0) base_ = BaseDelay(last_delay_ = delay);
  count(delay, started_ && delay > delay_at(decided));
  cadence_.add(sent);
  if (base_.outdates(sent)) return true;

  const Millis excess = delay - base_.level();
  if (excess > 2 * margin_.value() + kLeastSpike) spikes_.add(decided, excess);
  // The margin need not cover what the wait for this snapshot did.
  margin_.add(excess - to_millis(stretch_), base_.high());
  base_.add(delay, sent, now, margin_.value(), started_ ? to_millis(delay_) : delay, to_millis(cadence_.interval()));
  return true;
}

ShardTime Pacer::advance(ShardTime now) {
  const bool snapshots = stream_ == Stream::snapshots;
  const Nanos interpolation = snapshots ? cadence_.interval() : 0;
  if (!started_) {
    started_ = true;
    now_ = now;
    delay_ = target(now);
    interpolation_ = interpolation;
    past_delays_.fill(static_cast<float>(to_millis(delay_)));
  } else if (now > now_) {
    const Nanos slew = slew_in(now - now_), wanted = target(now);
    Nanos step = std::clamp(wanted - delay_, -slew, slew);
    // Running slow while a snapshot is overdue saves some that a margin would have to cover all the time.
    const bool waits = snapshots && awaits_snapshot(now, slew);
    if (waits) step = std::max(step, std::min(slew, slew_in(kLongestFrame)));
    delay_ += step;
    stretch_ = waits ? std::max<Nanos>(0, delay_ - wanted) : 0;
    interpolation_ += std::clamp(interpolation - interpolation_, -slew - step, slew - step);
    remember_delay(now);
    now_ = now;
  }
  return snapshots ? now_ - delay_ - interpolation_ : now_ + delay_;
}

Nanos Pacer::target(ShardTime now) const {
  if (samples_ == 0) return kDelayBeforeSamples;
  // Rising to a height h and falling again costs h^2 / (slew * interval), which is held to one late packet's price.
  const Millis highest_cover = std::sqrt(price() * kMaxSlew * to_millis(cadence_.interval()));
  return to_nanos(std::max(base_.target(now) + margin_.value(), base_.level() + spikes_.cover(now, highest_cover)));
}

bool Pacer::awaits_snapshot(ShardTime now, Nanos slew) const {
  return cadence_.overdue(now, to_nanos(base_.level() + kOverdueShare * margin_.value()), delay_ + slew);
}

void Pacer::remember_delay(ShardTime now) {
  const int64_t last = now.ns >> kSlotShift, first = std::max((now_.ns >> kSlotShift) + 1, last - kSlots + 1);
  for (int64_t slot = std::min(first, last); slot <= last; ++slot) {
    past_delays_[slot & (kSlots - 1)] = static_cast<float>(to_millis(delay_));
  }
}

Millis Pacer::delay_at(ShardTime time) const {
  const int64_t last = now_.ns >> kSlotShift;
  return past_delays_[std::clamp(time.ns >> kSlotShift, last - kSlots + 1, last) & (kSlots - 1)];
}

void Pacer::count(Millis delay, bool late) {
  ++samples_;
  late_samples_ += late ? 1 : 0;
  jitter_ = smoothed(jitter_, std::abs(delay - last_delay_), kJitterGain);
  late_share_ = smoothed(late_share_, late ? 1 : 0, 1 / std::min(static_cast<double>(samples_), kLateShareSamples));
  last_delay_ = delay;
}

}  // namespace shardclock::netcode
