// The filter's logarithm and exponential. Those of the C library differ in their last bits between platforms, and are
// calls. These are plain arithmetic: the same everywhere, and loops over them are vectorised.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

namespace shardclock::sync {

constexpr float square(float x) { return x * x; }

// A maximum without a branch, which GCC would otherwise keep, and not vectorise. Exact to a rounding of the larger.
inline float at_least(float x, float least) { return least + (x - least + std::abs(x - least)) / 2; }

// ln(x) for a normal x above 0, to a float's precision.
inline float log_of(float x) {
  constexpr int kMantissaBits = 23;
  // Split x into a power of two and a factor from sqrt(1/2) to sqrt(2), whose logarithm is 2 artanh(z).
  // The compiler's own cast reads the bits, because Debian 12's emscripten has no std::bit_cast.
  const auto bits = __builtin_bit_cast(int32_t, x);
  const int32_t exponent = (bits - __builtin_bit_cast(int32_t, std::numbers::sqrt2_v<float> / 2)) >> kMantissaBits;
  const auto factor = __builtin_bit_cast(float, bits - (exponent << kMantissaBits));
  const float z = (factor - 1) / (factor + 1), z2 = z * z;
  const float artanh = z * (1 + z2 * (1.0F / 3 + z2 * (1.0F / 5 + z2 * (1.0F / 7))));
  return static_cast<float>(exponent) * std::numbers::ln2_v<float> + 2 * artanh;
}

// exp(-x) for x of 0 or more, as a Taylor series squared `kSquarings` times. It is within 1% up to x = 1.5 with three
// squarings and x = 6 with six. It levels off at a tiny value, and so never gives a denormal, which would be slow.
template <int kSquarings = 6>
inline float decay(float x) {
  if constexpr (kSquarings == 0) {
    return (1 + square(at_least(1 - x, 0))) / 2;  // 1 - x + x^2 / 2, up to x = 1.
  } else {
    return square(decay<kSquarings - 1>(x / 2));
  }
}

}  // namespace shardclock::sync
