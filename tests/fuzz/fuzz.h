// What the fuzz targets share.
#pragma once

#include <fuzzer/FuzzedDataProvider.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

// Unlike assert, it stays in every build.
#define REQUIRE(condition) ((condition) ? void() : ::shardclock::fuzz::fail(#condition, __FILE__, __LINE__))

namespace shardclock::fuzz {

[[noreturn]] inline void fail(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "%s:%d: broken rule: %s\n", file, line, condition);
  std::abort();
}

// Of any magnitude, each about as often. Plain random words would all be huge.
inline int64_t any_magnitude(FuzzedDataProvider& input) {
  const auto word = input.ConsumeIntegral<int64_t>();
  return word >> input.ConsumeIntegralInRange(0, 63);
}

// Changes a few bytes or words of something valid, which reaches far deeper than random bytes do. It needs no seed
// files, so it follows a format as it changes.
inline void damage(FuzzedDataProvider& input, void* object, size_t size) {
  auto* bytes = static_cast<uint8_t*>(object);
  for (int edits = input.ConsumeIntegralInRange(0, 7); edits > 0 && size >= 8; --edits) {
    const auto at = input.ConsumeIntegralInRange<size_t>(0, size / 8 * 8 - 1);
    if (input.ConsumeBool()) {
      bytes[at] = input.ConsumeIntegral<uint8_t>();
    } else {
      const int64_t word = any_magnitude(input);
      std::memcpy(bytes + at / 8 * 8, &word, sizeof word);
    }
  }
}

}  // namespace shardclock::fuzz
