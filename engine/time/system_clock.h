#pragma once

#include <string>

#include "engine/time/host_clock.h"

namespace shardclock {

// The kernel's clocksource, such as "tsc"; empty if it does not say.
std::string read_clocksource();
// Whether a clocksource is the counter that read_cycles() reads.
bool is_cycle_counter(const std::string& clocksource);

HostNtp read_host_ntp();

// The real clocks. It only ever reads them.
class SystemClock final : public Clock {
 public:
  ClockSample sample() override;
  BootId boot() const override { return boot_; }

 private:
  HostClock host_;
  BootId boot_ = read_boot_id();
  // This takes a file, so it is read once a second.
  HostTime next_survey_;
  bool counts_cycles_ = false;
};

}  // namespace shardclock
