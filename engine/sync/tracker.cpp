#include "engine/sync/tracker.h"

#include <cmath>

namespace shardclock::sync {
namespace {

constexpr Nanos kMaxServerError = Nanos{1} << 48;
// Added to the fastest slew, this still leaves the clock going forward.
constexpr double kMostPace = 0.45;

// Against a clock that is slow by d, the other is fast by d / (1 - d), a little more.
Rate spread_for(Rate max_drift) {
  const double drift = to_fraction(max_drift);
  return {to_rate(drift / (1 - drift)).scaled + 2};
}

}  // namespace

Tracker::Tracker(const TrackerOptions& options)
    : filter_(make_filter(options.filter, to_fraction(options.max_drift), options.history)),
      spread_(spread_for(options.max_drift)),
      resolution_(options.resolution) {}

Outcome Tracker::check(const Exchange& exchange) const {
  const auto& [t1, t2, t3, t4, server_error, timeline] = exchange;
  if (!in_range(t1.ns) || !in_range(t2.ns) || !in_range(t3.ns) || !in_range(t4.ns)) return Outcome::impossible;
  if (t4 < t1 || t3 < t2 || server_error < 0 || server_error > kMaxServerError) return Outcome::impossible;
  if (exchange.rtt() < -(resolution_ + spread_.gain_rounded_up(t4 - t1))) return Outcome::impossible;
  if (t4 - t1 > kMaxRoundTrip) return Outcome::too_late;
  if (!estimate_) return Outcome::accepted;
  // A coarse local clock may give two requests one time.
  if (t1 == newest_request_ && t2 == newest_arrival_) return Outcome::duplicate;
  const bool overtaken = t1 < newest_request_ || (t1 == newest_request_ && t2 < newest_arrival_);
  return overtaken ? Outcome::reordered : Outcome::accepted;
}

Estimate Tracker::limits_of(const Exchange& exchange, Rate spread) const {
  const Nanos waited = exchange.t4 - exchange.t1, slack = exchange.server_error + resolution_;
  return {.local = exchange.t4,
          .earliest = exchange.t3 - slack,
          .latest = exchange.t2 + waited + spread.gain_rounded_up(waited) + slack,
          .spread = spread};
}

Update Tracker::add(const Exchange& exchange) {
  Update update{check(exchange)};
  if (update.outcome != Outcome::accepted) return update;
  update.continuity = narrow_bound(exchange);
  if (update.continuity != Continuity::continued) start_from(exchange);

  // Under a bad rate the old limits are worthless, though they are kept to show that it lasts.
  Estimate next =
      bad_rate_ ? limits_of(exchange, std::max(spread_, to_rate(std::min(0.5, 2 * std::abs(last_pace_))))) : bound_;
  const Guess guess = filter_->add(exchange);
  next.time = std::clamp(ShardTime(exchange.t4.ns + guess.offset), next.earliest, next.latest);
  next.rate = to_rate(bad_rate_ ? std::clamp(last_pace_, -kMostPace, kMostPace) : guess.drift);
  if (update.continuity == Continuity::clock_break && estimate_)
    update.jump = next.time - estimate_->at(exchange.t4).time;
  estimate_ = next;
  newest_request_ = exchange.t1;
  newest_arrival_ = exchange.t2;
  rtts_.push(std::max<Nanos>(0, exchange.rtt()));
  return update;
}

Continuity Tracker::narrow_bound(const Exchange& exchange) {
  const Estimate before = bound_.at(exchange.t4);
  bound_ = limits_of(exchange, spread_);
  if (!estimate_) return Continuity::first;
  if (exchange.timeline != timeline_) {
    forget();
    return Continuity::new_timeline;
  }
  if (!before.overlaps(bound_)) {
    note_break(exchange);
    return Continuity::clock_break;
  }
  bound_.earliest = std::max(bound_.earliest, before.earliest);
  bound_.latest = std::min(bound_.latest, before.latest);
  bad_rate_ = bad_rate_ && (exchange.t4 - started_) / 3 < last_stretch_ + 3 * kSecond;
  return Continuity::continued;
}

void Tracker::note_break(const Exchange& exchange) {
  const double gained = static_cast<double>(exchange.offset()) - static_cast<double>(starting_offset_);
  last_stretch_ = std::max<Nanos>(1, exchange.t4 - started_);
  const double pace = gained / static_cast<double>(last_stretch_);
  // One jump, such as a suspend, has a pace too, but not that of the break before it.
  bad_rate_ = std::abs(pace - last_pace_) < std::abs(last_pace_) * (bad_rate_ ? 0.75 : 0.25) && std::abs(pace) < 2;
  last_pace_ = pace;
}

void Tracker::start_from(const Exchange& exchange) {
  filter_->forget();
  rtts_.clear();
  timeline_ = exchange.timeline;
  started_ = exchange.t4;
  starting_offset_ = exchange.offset();
}

void Tracker::forget() {
  estimate_.reset();
  rtts_.clear();
  last_pace_ = 0;
  bad_rate_ = false;
}

Nanos Tracker::median_rtt() const { return rtts_.empty() ? 0 : median_of(Recent(rtts_)); }

}  // namespace shardclock::sync
