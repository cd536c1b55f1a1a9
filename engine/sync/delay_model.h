// The filter's model of a link: how likely the delays are under each candidate drift, and which offset they imply.
//
// A delay is a floor plus a queue. The queue is exponential, and the floor is blurred: together, a log-gamma
// distribution, whose density is proportional to exp(-x / queue - exp(-x / blur)). With no blur that is a wire, where
// the lowest delay tells all. With much it is a bell curve, as on a radio link, where the mean does. For any blur, all
// that the delays say is in their mean and their soft minimum, -blur * ln(mean of exp(-x / blur)).
//
// One window seldom settles which blur is right, or whether both directions share a distribution. So every answer is
// tried, and counts by how well it explains the delays.
//
// Delays are in microseconds, times in seconds, and drifts in ppm.
#pragma once

#include <array>
#include <cstddef>

namespace shardclock::sync {

// Candidate corrections to the drift, or a value for each. Eight fill two SIMD registers.
inline constexpr size_t kCandidates = 8;
using PerCandidate = std::array<float, kCandidates>;

// The blurs that are tried: the widest, and then each a quarter of the one before. Finer steps gain nothing.
inline constexpr size_t kBlurs = 4;
inline constexpr float kBlurStep = 4;

// A window of one direction's delays, as they would be under each candidate.
struct DelaySummary {
  float count = 0;        // Delays that met a long queue count for less than one. At least 1.
  float correlation = 0;  // Of each delay with the next.
  PerCandidate mean{};
  std::array<PerCandidate, kBlurs> soft_minimum{};
};

struct ModelFit {
  PerCandidate log_likelihood{};  // The highest is about 0.
  PerCandidate offset{};          // The correction that makes the two floors equal.
  float floor_variance = 0;       // What the blur adds to the variance of a floor, times the count of delays.
};

ModelFit fit_model(const DelaySummary& up, const DelaySummary& down, float widest_blur);

}  // namespace shardclock::sync
