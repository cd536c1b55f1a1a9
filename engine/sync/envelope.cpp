#include "engine/sync/envelope.h"

#include <cmath>

namespace shardclock::sync {
namespace {

// In µs/s^1.5. The least suits a crystal at a steady temperature, whose rate moves by 1 ppm in a quarter of an hour.
constexpr float kLeastWander = 0.02F, kMostWander = 3;
constexpr Nanos kLongestGap = 30 * 60 * kSecond;
constexpr size_t kSettled = 16;  // With fewer exchanges, the shapes still depend much on the drift.
constexpr int kMostPasses = 4;
// A fit is nearly all of the filter's cost, and in so short a time no crystal strays from the last one.
constexpr Nanos kRefitInterval = 175 * kMillisecond;

float to_micros(Nanos length) { return static_cast<float>(length) * 1e-3F; }
float to_seconds(Nanos length) { return static_cast<float>(length) * 1e-9F; }
Nanos from_micros(float length) { return std::llround(length * 1e3F); }

}  // namespace

EnvelopeFilter::EnvelopeFilter(double max_drift, size_t history)
    : up_(std::clamp(history, 2 * kSettled, Delays::kMaxCapacity)),
      down_(std::clamp(history, 2 * kSettled, Delays::kMaxCapacity)),
      max_drift_(static_cast<float>(max_drift * 1e6)) {}

// A suspend moves the offset and leaves the crystal as it was, so the drift remains as a prior.
void EnvelopeFilter::forget() { drop_history(); }

Guess EnvelopeFilter::add(const Exchange& exchange) {
  const float sent = to_seconds(exchange.t1 - exchange.t4);
  const auto up_delay = [&] { return to_micros(exchange.t2.ns - exchange.t1.ns - offset_); };
  const auto down_delay = [&] { return to_micros(exchange.t4.ns - exchange.t3.ns + offset_); };
  if (history() > 0 && exchange.t4 - now_ > kLongestGap) drop_history();
  if (history() > 0) advance_to(exchange.t4);
  if (history() >= 4) follow_drop(up_delay() - drift_ * sent - up_.floor(), down_delay() - down_.floor());
  if (up_.size() + down_.size() == 0) {
    now_ = exchange.t4;
    offset_ = exchange.offset();
  }
  up_.add(sent, up_delay(), drift_);
  down_.add(0, down_delay(), -drift_);
  if (history() >= 2 * kSettled && now_ - fitted_at_ < kRefitInterval) return {offset_, drift_ * 1e-6};
  fitted_at_ = now_;
  if (history() >= kSettled) follow_lift();

  for (int pass = 0; pass < kMostPasses; ++pass) {
    if (pass == 0 || history() < kSettled) weigh_directions();
    if (refine_drift()) break;
  }
  const float correction = offset_correction();
  adapt_wander(correction);
  correct(correction);
  return {offset_, drift_ * 1e-6};
}

void EnvelopeFilter::advance_to(HostTime now) {
  const float elapsed = to_seconds(now - now_);
  now_ = now;
  offset_ += from_micros(drift_ * elapsed);
  up_.age(elapsed, drift_);
  down_.age(elapsed, -drift_);
  offset_error_ += drift_error_ * std::abs(elapsed);
  drift_error_ += 3 * wander_ * std::sqrt(std::abs(elapsed));
}

// A delay far below its floor makes the history wrong.
void EnvelopeFilter::follow_drop(float up_excess, float down_excess) {
  const auto dropped = [&](const Delays& delays, float excess) {
    return excess < -2.5F * (delays.scale() * (1 + 8 / static_cast<float>(delays.size())) + offset_error_);
  };
  const bool up_dropped = dropped(up_, up_excess), down_dropped = dropped(down_, down_excess);
  if (!up_dropped && !down_dropped) return;
  const float scales = up_.scale() + down_.scale(), round_trip_excess = up_excess + down_excess;
  if (asymmetry_ == 0 && std::abs(up_excess - down_excess) < 3 * scales) {
    // A shorter route. The history still tells offset and drift.
    up_.raise((round_trip_excess - scales) / 2);
    down_.raise((round_trip_excess - scales) / 2);
  } else if (asymmetry_ == 0 && up_dropped != down_dropped &&
             round_trip_excess < std::min(up_excess, down_excess) / 2) {
    // A queue that has stood from the start has drained.
    (up_dropped ? up_ : down_).clear();
  } else {
    // Another route altogether, or a clock has moved.
    drop_history();
  }
}

// Both floors have risen and are steady: a longer route. A rise in one alone is a queue, and the other carries on.
void EnvelopeFilter::follow_lift() {
  Delays::Lift up = up_.lift(drift_), down = down_.lift(-drift_);
  if (up.spread >= up.height / 2 || down.spread >= down.height / 2) return;
  if (std::abs(up.height - down.height) < up.spread + down.spread + 4 * offset_error_) {
    up.height = down.height = (up.height + down.height) / 2;
  }
  asymmetry_ += (up.height - down.height) / 2;
  up_.raise_history(up, drift_);
  down_.raise_history(down, -drift_);
}

void EnvelopeFilter::drop_history() {
  if (history() >= kSettled) {
    prior_drift_ = drift_;
    prior_spread_ = std::min(kCrystalSpread, 5 + 3 * drift_error_);
  }
  drift_ = prior_drift_;
  drift_error_ = prior_spread_;
  asymmetry_ = 0;
  up_.clear();
  down_.clear();
}

// Directions that look alike share one shape, which halves the noise in it.
void EnvelopeFilter::weigh_directions() {
  constexpr float kUnknownScale = 1000;
  Delays::Shape up = up_.measure(drift_), down = down_.measure(-drift_);
  const auto count = static_cast<float>(std::min(up.count, down.count));
  if (up.count == 0) up.scale = std::max(down.scale, kUnknownScale);
  if (down.count == 0) down.scale = std::max(up.scale, kUnknownScale);
  const float contrast = count > 0 ? std::abs(std::log(up.bulk / down.bulk)) * std::sqrt(count / 28) : 0;
  likeness_ = 1 / (1 + contrast * contrast * contrast);
  wander_ = std::max(wander_, kLeastWander);
  const float scale = std::sqrt(up.scale * down.scale), softness = (up.softness + down.softness) / 2;
  up_.weigh(drift_, std::lerp(up.scale, scale, likeness_), std::lerp(up.softness, softness, likeness_), wander_);
  down_.weigh(-drift_, std::lerp(down.scale, scale, likeness_), std::lerp(down.softness, softness, likeness_), wander_);
}

// Moves the drift to its posterior mean, over candidates within four errors of it. False if they fitted it badly.
bool EnvelopeFilter::refine_drift() {
  constexpr size_t kTilts = Delays::kTilts;
  const float step = std::min(drift_error_, max_drift_) * 8 / kTilts;
  Delays::PerTilt moves, drifts, mirrored, scores{};
  for (size_t i = 0; i < kTilts; ++i) {
    moves[i] = (static_cast<float>(i) - (kTilts - 1) / 2.0F) * step;
    drifts[i] = drift_ + moves[i];
    mirrored[i] = -drifts[i];
  }
  up_.score(drifts, drift_, scores);
  down_.score(mirrored, -drift_, scores);

  const float best = *std::max_element(scores.begin(), scores.end());
  Delays::PerTilt weights;
  float total = 0, mean = 0, variance = 0;
  for (size_t i = 0; i < kTilts; ++i) {
    // The prior is Student's t with four degrees of freedom: a bad crystal is unlikely, but soon believed.
    const float surprise = (drifts[i] - prior_drift_) / prior_spread_, base = 1 + surprise * surprise / 4;
    weights[i] = std::exp(std::max(scores[i] - best, -40.0F)) / (base * base * std::sqrt(base));
    total += weights[i];
  }
  for (size_t i = 0; i < kTilts; ++i) mean += weights[i] / total * moves[i];
  for (size_t i = 0; i < kTilts; ++i) variance += weights[i] / total * (moves[i] - mean) * (moves[i] - mean);

  const float error = std::sqrt(variance + step * step / 12);
  const bool spills = std::max(weights.front(), weights.back()) > *std::max_element(weights.begin(), weights.end()) / 5;
  const bool fitted = !spills && error > drift_error_ / 2 && std::abs(mean) < 2 * drift_error_;
  drift_ = std::clamp(drift_ + mean, -max_drift_, max_drift_);
  drift_error_ = std::clamp(spills ? 4 * drift_error_ : error, 1e-4F, std::max(max_drift_, kCrystalSpread));
  return fitted;
}

float EnvelopeFilter::offset_correction() {
  const float blur = likeness_ * std::min(up_.blur(), down_.blur()) + 1e-3F;
  float difference = up_.settle(drift_, blur) - down_.settle(-drift_, blur);
  // A blurred minimum sinks with the number of delays in it.
  const float counts = up_.density() * up_.scale() / (down_.density() * down_.scale());
  difference += blur * std::log(counts) * std::min(1.0F, blur * std::min(up_.density(), down_.density()));
  // The lowest delay of the noisier direction lies further above its true floor.
  const auto gap = [](const Delays& delays) { return 1 / delays.density() + delays.blur(); };
  const float most = std::min(up_.scale(), down_.scale()) / 2;
  difference -= (1 - likeness_) * std::clamp(gap(up_) - gap(down_), -most, most) / 2;

  const float from_drift = drift_error_ * std::min(up_.mean_time(), down_.mean_time());
  const float up_gap = 1 / up_.density(), down_gap = 1 / down_.density();
  offset_error_ = std::sqrt(from_drift * from_drift + (up_gap * up_gap + down_gap * down_gap) / 4);
  return difference / 2 - asymmetry_;
}

// Corrections that keep one sign mean that the rate is moving, as in a device that warms up: shorten the window.
void EnvelopeFilter::adapt_wander(float correction) {
  if (history() < kSettled) return;
  trend_ = 0.84F * trend_ + std::clamp(correction / offset_error_, -2.0F, 2.0F);
  wander_ = std::min(kMostWander, wander_ * (std::abs(trend_) > 3 ? 1.2F : 0.99F));
}

void EnvelopeFilter::correct(float microseconds) {
  const Nanos whole = from_micros(microseconds);
  offset_ += whole;
  up_.raise(-to_micros(whole));
  down_.raise(to_micros(whole));
}

}  // namespace shardclock::sync
