// Preloaded, it gives a process a crystal of its own: CLOCK_MONOTONIC_RAW runs DRIFT_PPM fast.
#include "bench/cluster/drift.h"

#include <dlfcn.h>

#include <cstdlib>

#include "engine/time/host_clock.h"

extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
  static const auto real = reinterpret_cast<int (*)(clockid_t, timespec*)>(dlsym(RTLD_NEXT, "clock_gettime"));
  static const char* const setting = std::getenv("DRIFT_PPM");
  static const int ppm = setting == nullptr ? 0 : std::atoi(setting);
  const int result = real(clock, time);
  if (result == 0 && clock == CLOCK_MONOTONIC_RAW) {
    *time = shardclock::to_timespec(shardclock::drifted(shardclock::to_nanos(*time), ppm));
  }
  return result;
}
