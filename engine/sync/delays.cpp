#include "engine/sync/delays.h"

#include <cmath>
#include <limits>
#include <span>

#include "engine/sync/recent.h"

namespace shardclock::sync {
namespace {

constexpr float kHighest = std::numeric_limits<float>::max();
constexpr float kLeastScale = 0.1F;  // Keeps a link without jitter finite.
constexpr float kQueued = 8;         // A delay so many scales above the floor says nothing about it.
constexpr float kFaint = 6;          // A delay so many blurs above the lowest has no say in a blurred minimum.
constexpr size_t kLeastMeasured = 16, kMostMeasured = 48;

float square(float x) { return x * x; }

// exp(-x) for x >= 0, as max(1 - x/32, 1/4)^32: no call, branch or denormal, so loops over it are vectorised and quick.
inline float decay(float x) {
  const float above = 0.75F - x / 32, base = 0.25F + (above + std::abs(above)) / 2;
  return square(square(square(square(square(base)))));
}

// Sorted, as excesses over the lowest.
using Excesses = std::span<const float>;
using Measured = std::array<float, kMostMeasured>;

// Places each of the first `count` by counting the lower ones: on so few random values, four times as fast as
// std::sort, whose branches cannot be predicted.
Measured sorted_excesses(Measured delays, size_t count) {
  std::fill(delays.begin() + count, delays.end(), kHighest);
  Measured sorted;
  sorted.fill(-kHighest);
  for (size_t i = 0; i < count; ++i) {
    int lower = 0;
    for (const float other : delays) lower += other < delays[i] ? 1 : 0;
    sorted[lower] = delays[i];
  }
  const float least = sorted[0];
  float excess = 0;  // Equal delays share a place, and leave gaps after it.
  for (size_t i = 0; i < count; ++i) sorted[i] = excess = std::max(excess, sorted[i] - least);
  return sorted;
}

// From the lower 40%; or from the very lowest few, where they are so much closer that the rest must be a queue.
float scale_of(Excesses excess) {
  const auto count = static_cast<float>(excess.size());
  const size_t rank = std::min(excess.size() - 1, std::max<size_t>(2, (4 * excess.size() + 5) / 10));
  float scale = excess[rank] / -std::log(1 - static_cast<float>(rank) / count);
  for (size_t low = 1; low < rank; low *= 2) {
    const auto few = static_cast<float>(low);
    const float beyond_chance = 3 + 80 / square(few);
    scale = std::min(scale, excess[low] * count / few * beyond_chance);
  }
  return std::max(scale, kLeastScale);
}

float capped_mean(Excesses excess, float cap) {
  float sum = 0;
  for (const float value : excess.subspan(1)) sum += std::min(value, cap);
  return sum / static_cast<float>(excess.size() - 1);
}

// How much nearer the lower delays lie to their top than exponential ones would.
float top_heaviness_of(Excesses excess, float scale) {
  constexpr float kExponential = 0.42F;
  size_t top = excess.size() * 6 / 10;
  while (top > 4 && excess[top] > 3 * scale) --top;
  return capped_mean(excess.first(top), excess[top]) / (excess[top] + kLeastScale) - kExponential;
}

}  // namespace

void Delays::add(float time, float delay, float tilt) {
  if (size() == capacity_) {
    // Queued delays go first, so that the floor is remembered through minutes of congestion.
    const auto older = points_.end() - kRun;
    const auto queued = [&](const Point& point) { return point.under(tilt) > floor_ + kQueued * scale_; };
    const auto victim = window_ > 0 ? older : std::find_if(points_.begin(), older, queued);
    points_.erase(victim == older ? points_.begin() : victim);
    if (window_ > 0) --window_;
  }
  points_.push_back({time, delay});
}

void Delays::clear() {
  points_.clear();
  top_heaviness_ = 0;
  window_ = 0;
}

void Delays::age(float seconds, float tilt) {
  for (Point& point : points_) point = {point.time - seconds, point.delay - tilt * seconds};
}

void Delays::raise(float microseconds) {
  for (Point& point : points_) point.delay += microseconds;
  floor_ += microseconds;
}

Delays::Lift Delays::lift(float tilt) const {
  const float least = lowest(size() - kRun, tilt);
  if (least - floor_ < scale_ / 2) return {};
  std::array<float, kRun> run{};
  for (size_t i = 0; i < kRun; ++i) run[i] = points_[size() - kRun + i].under(tilt);
  return {least - floor_, median_of(run) - least};
}

void Delays::raise_history(const Lift& lift, float tilt) {
  size_t before = size() - kRun;
  while (before > 0 && points_[before - 1].under(tilt) - floor_ > 0.6F * lift.height) --before;
  // The new floor lies a little below the lowest of so few delays.
  for (size_t i = 0; i < before; ++i) points_[i].delay += lift.height - lift.spread / 6;
}

float Delays::lowest(size_t from, float tilt) const {
  // From both ends at once, since each minimum waits for the one before it.
  float front = kHighest, back = kHighest;
  for (size_t first = from, end = size(); first < end; ++first, --end) {
    front = std::min(front, points_[first].under(tilt));
    back = std::min(back, points_[end - 1].under(tilt));
  }
  return std::min(front, back);
}

Delays::Shape Delays::measure(float tilt) {
  const size_t from = std::min(window_, size() - std::min(size(), kLeastMeasured));
  floor_ = lowest(from, tilt);
  Measured delays;
  const auto gather_below = [&](float ceiling) {
    size_t count = 0;
    for (size_t i = size(); i > from && count < kMostMeasured; --i) {
      delays[count] = points_[i - 1].under(tilt);
      count += delays[count] <= ceiling ? 1 : 0;
    }
    return count;
  };
  size_t gathered = size() - from > kMostMeasured ? gather_below(floor_ + kQueued * scale_) : 0;
  if (gathered < kRun) gathered = gather_below(kHighest);
  if (gathered < 2) return {};

  const Measured sorted = sorted_excesses(delays, gathered);
  const Excesses excess(sorted.data(), gathered);
  const auto count = static_cast<float>(excess.size());
  const float scale = scale_of(excess);
  if (excess.size() >= kRun) top_heaviness_ += 0.06F * (top_heaviness_of(excess, scale) - top_heaviness_);
  return {.scale = scale,
          .bulk = capped_mean(excess.first(std::max<size_t>(2, excess.size() * 7 / 10)), 3 * scale) + kLeastScale,
          .softness = 3 * top_heaviness_ * count / (count + 10) - 0.1F,
          .count = excess.size()};
}

void Delays::weigh(float tilt, float scale, float softness, float wander) {
  constexpr float kBendAllowed = 6;      // In units of 1 / density.
  constexpr float kHalfWeightAt = 4.8F;  // In scales above the floor.
  scale_ = scale;
  blur_ = scale * std::clamp(softness, 0.02F, 1.0F);
  const float per_excess = 1 / (kHalfWeightAt * scale), per_bend = wander / (kBendAllowed * scale);
  float weights = 0, moment = 0, least = kHighest;
  for (window_ = size(); window_ > 0; --window_) {
    const Point& point = points_[window_ - 1];
    const float age = std::abs(point.time);
    if (size() - window_ >= kRun && weights * per_bend * age * std::sqrt(age) > 1) break;
    const float excess = std::clamp((point.under(tilt) - floor_) * per_excess, 0.0F, 1e3F);
    const float weight = 1 / (1 + square(square(excess)));
    weights += weight;
    moment += weight * point.time;
    if (point.under(tilt) < least) {
      least = point.under(tilt);
      lowest_point_ = point;
    }
  }
  density_ = weights / scale;
  mean_time_ = moment / weights;
}

// Exponential delays are likeliest under the tilt whose floor is highest at their mean time.
void Delays::score(const PerTilt& tilts, float tilt, PerTilt& scores) const {
  const PerTilt candidates = tilts;  // A local copy, which the compiler knows is not written.
  // Most delays are too high to matter under any of the tilts.
  const float reach = std::abs(candidates.front() - tilt);
  const Point base = lowest_point_;
  std::array<Point, kMaxCapacity> low;
  size_t count = 0;
  for (size_t i = window_; i < size(); ++i) {
    const Point point = low[count] = points_[i];
    count += point.under(tilt) - base.under(tilt) <= kFaint * blur_ + reach * std::abs(point.time - base.time) ? 1 : 0;
  }
  const std::span window(low.data(), count);
  PerTilt floors, crowds{};
  floors.fill(kHighest);
  for (const Point point : window) {
    for (size_t i = 0; i < kTilts; ++i) floors[i] = std::min(point.under(candidates[i]), floors[i]);
  }
  const float per_blur = 1 / blur_;
  for (const Point point : window) {
    PerTilt heights;
    for (size_t i = 0; i < kTilts; ++i) heights[i] = (point.under(candidates[i]) - floors[i]) * per_blur;
    for (size_t i = 0; i < kTilts; ++i) crowds[i] += decay(heights[i]);
  }
  const float confidence = density_ * (1 + 0.4F * blur_ / scale_);
  for (size_t i = 0; i < kTilts; ++i) {
    const float soft_floor = floors[i] - floor_ - blur_ * std::log(crowds[i]);
    scores[i] += confidence * (soft_floor + (candidates[i] - tilt) * mean_time_);
  }
}

float Delays::settle(float tilt, float blur) {
  floor_ = lowest(window_, tilt);
  float crowd = 0;
  for (size_t i = window_; i < size(); ++i) {
    if (const float excess = points_[i].under(tilt) - floor_; excess < kFaint * blur) crowd += decay(excess / blur);
  }
  return floor_ - blur * std::log(crowd);
}

}  // namespace shardclock::sync
