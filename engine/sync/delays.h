// The recent delays of one direction, and what they say about its floor: the delay of a packet that met no queue.
//
// Delays are in microseconds, as measured against the filter's current offset. Times are in seconds from the newest
// reply, so zero or less. A `tilt` is a slope in ppm under which the delays are viewed: under the true one, the floor
// is level.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace shardclock::sync {

class Delays {
 public:
  static constexpr size_t kMaxCapacity = 128;
  // So many delays in a row above the floor suggest a new route.
  static constexpr size_t kRun = 8;

  // Candidate tilts, or a value for each.
  static constexpr size_t kTilts = 16;
  using PerTilt = std::array<float, kTilts>;

  // How the delays lie above the floor.
  struct Shape {
    float scale = 0;     // Near the floor they are as dense as an exponential distribution with this mean.
    float bulk = 0;      // The mean excess of the lower ones: less robust, but steadier.
    float softness = 0;  // 0 when they crowd against a sharp floor; up to 1 when they thin out towards it.
    size_t count = 0;
  };

  struct Lift {
    float height = 0;  // Of the lowest delay of the last run, above the floor.
    float spread = 0;  // From that one to the run's median.
  };

  explicit Delays(size_t capacity) : capacity_(capacity) { points_.reserve(capacity); }

  void add(float time, float delay, float tilt);
  void clear();
  // Moves the origin of time forward along the floor.
  void age(float seconds, float tilt);
  void raise(float microseconds);
  // Raises the delays from before a lift to its level.
  void raise_history(const Lift& lift, float tilt);

  // Finds the floor and the shape.
  Shape measure(float tilt);
  // Adopts a shape, and picks the window: it ends where a crystal that wanders by `wander` µs/s^1.5 could have bent the
  // floor by more than further delays would sharpen it.
  void weigh(float tilt, float scale, float softness, float wander);
  // Adds the log-likelihood of each tilt.
  void score(const PerTilt& tilts, float tilt, PerTilt& scores) const;
  // Finds the floor of the window, and returns it as a minimum in which delays within about `blur` of it have a say.
  float settle(float tilt, float blur);

  Lift lift(float tilt) const;
  size_t size() const { return points_.size(); }
  float floor() const { return floor_; }
  float scale() const { return scale_; }
  float blur() const { return blur_; }
  // Delays per microsecond just above the floor. The lowest one lies about 1 / density() above it.
  float density() const { return density_; }
  float mean_time() const { return mean_time_; }

 private:
  struct Point {
    float time;
    float delay;

    float under(float tilt) const { return delay - tilt * time; }
  };

  float lowest(size_t from, float tilt) const;

  std::vector<Point> points_;
  size_t capacity_;
  size_t window_ = 0;     // The index of its first point.
  Point lowest_point_{};  // Of the window, when it was weighed.
  float floor_ = 0;
  float scale_ = 0;
  float blur_ = 0;
  float density_ = 0;
  float mean_time_ = 0;
  float top_heaviness_ = 0;  // Averaged over many measurements, since one says little.
};

}  // namespace shardclock::sync
