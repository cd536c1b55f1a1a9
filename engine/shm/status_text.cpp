#include "engine/shm/status_text.h"

#include <fmt/format.h>

#include <cstdlib>

#include "engine/text/units.h"

namespace shardclock::cluster {

std::string describe_debt(Nanos owed) {
  return fmt::format(
      "{} of downtime is owed: the wall clock says so, but its reading before or after the outage is "
      "unconfirmed, or the gap is above --max-downtime; if it is right, run `shardclock downtime count`, or else "
      "correct the clock or run `shardclock downtime skip`",
      format_duration(owed));
}

std::string describe_raw_clock(Rate error) {
  return fmt::format(
      "NTP has been running the wall clock {:+} ppm from the raw one for minutes, which is more than shard time can be "
      "steered by; unless it is correcting a large offset, the clocksource is faulty",
      error.gain(kMillisecond));
}

std::string describe_etcd(const Status& status) {
  const std::string_view detail = status.etcd_detail.view();
  return fmt::format("etcd {}{}", wording(status.etcd).meaning, detail.empty() ? "" : fmt::format(" ({})", detail));
}

std::string describe_hold(const Status& status) {
  const auto [hold, meaning] = wording(status.hold);
  if (status.hold != Hold::ahead && status.hold != Hold::behind) return fmt::format("unsynced: {}", meaning);
  return fmt::format("unsynced, {} {}: {}", format_duration(std::abs(status.offset)), hold, meaning);
}

}  // namespace shardclock::cluster
