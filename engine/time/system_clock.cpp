#include "engine/time/system_clock.h"

#include <sys/timex.h>
#include <unistd.h>

#include <fstream>

namespace shardclock {

std::string read_clocksource() {
  std::string name;
  std::ifstream("/sys/devices/system/clocksource/clocksource0/current_clocksource") >> name;
  return name;
}

bool is_cycle_counter(const std::string& clocksource) {
  return clocksource == "tsc" || clocksource == "arch_sys_counter";
}

HostNtp read_host_ntp() {
  timex kernel{};  // With no mode set, adjtimex only reads.
  const int clock_state = adjtimex(&kernel);
  if (clock_state < 0) return {};
  // `tick` is microseconds per tick of USER_HZ, and `freq` is in ppm with a 16-bit fraction.
  const int64_t tick_ppm = kernel.tick * sysconf(_SC_CLK_TCK) - 1'000'000;
  const bool leap_ahead = clock_state == TIME_INS || clock_state == TIME_DEL;
  return {.synced = clock_state != TIME_ERROR,
          .max_error = kernel.maxerror * kMicrosecond,
          .leap = !leap_ahead               ? Leap::none
                  : clock_state == TIME_INS ? Leap::insert
                                            : Leap::remove,
          .rate = {(tick_ppm * 65'536 + kernel.freq) * 65'536 / 1'000'000}};
}

ClockSample SystemClock::sample() {
  if (const HostTime now = host_.now(); now >= next_survey_) {
    next_survey_ = now + kSecond;
    counts_cycles_ = is_cycle_counter(read_clocksource());
  }
  // The clocks cannot be read at once, and being preempted between two would look like a suspend. So keep the
  // quickest of several tries, and go on trying while even that one was slow.
  ClockSample best;
  const bool was_synced = read_host_ntp().synced;
  Nanos best_width = INT64_MAX;
  for (int attempt = 0; attempt < 3 || (best_width > 20 * kMicrosecond && attempt < 100); ++attempt) {
    const HostTime before = host_.now();
    const Nanos awake = read_kernel_clock(CLOCK_MONOTONIC) - host_.monotonic_offset();
    const WallTime wall(read_kernel_clock(CLOCK_REALTIME));
    const uint64_t cycles = read_cycles();
    const Nanos since_boot = read_kernel_clock(CLOCK_BOOTTIME) - host_.boottime_offset();
    const Nanos width = host_.now() - before;
    if (width >= best_width) continue;
    best_width = width;
    best = {before + width / 2, wall, since_boot - awake, counts_cycles_ ? cycles : 0};
  }
  // The kernel clears its flag when the wall clock is set, so the flag vouches for a reading only if it is up on both
  // sides.
  best.ntp = read_host_ntp();
  best.ntp.synced = best.ntp.synced && was_synced;
  return best;
}

}  // namespace shardclock
