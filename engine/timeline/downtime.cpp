#include "engine/timeline/downtime.h"

#include <cstdlib>

namespace shardclock {
namespace {

// Each change is stored and told to every member, so the reading is renewed only when it has moved this far.
constexpr Nanos kWorthStoring = 100 * kMillisecond;

bool is_short(Nanos gap, const DowntimeOptions& options) {
  return gap >= -DowntimeAccount::kShortGap && gap <= std::min(DowntimeAccount::kShortGap, options.most);
}

}  // namespace

Nanos DowntimeAccount::at_cold_start(UtcOffset now, Nanos before, const DowntimeOptions& options) const {
  if (options.policy == Downtime::skip) return 0;
  const Nanos gap = now.ns - settled.ns;
  const bool proven = settled.confirmed && now.confirmed && gap <= options.most;
  if (proven || is_short(gap, options)) return std::max<Nanos>(gap, 0);
  // A debt stays owed, but this reboot itself was short. Only evidence will move the account again, so the short gap
  // cannot be counted a second time.
  const Nanos last_gap = now.ns - before;
  return settled.confirmed && is_short(last_gap, options) ? std::max<Nanos>(last_gap, 0) : 0;
}

bool DowntimeAccount::awaits_confirmation(UtcOffset now, const DowntimeOptions& options) const {
  const Nanos gap = now.ns - settled.ns;
  return options.policy == Downtime::count && settled.confirmed && !now.confirmed && gap > kShortGap;
}

Nanos DowntimeAccount::review(UtcOffset now, const DowntimeOptions& options) {
  const Nanos gap = now.ns - settled.ns;
  if (!open) {
    const bool as_good = now.confirmed || !settled.confirmed;
    if (as_good && (std::abs(gap) > kWorthStoring || now.confirmed != settled.confirmed)) settle(now);
    return 0;
  }
  if (options.policy == Downtime::skip) {
    settle(now);
    return 0;
  }
  // With a confirmed reading behind it, even a gap that looks short may hide a clock that was slow at boot.
  const bool decided = settled.confirmed ? now.confirmed : is_short(gap, options) || (now.confirmed && gap < 0);
  if (!decided || gap > std::max(options.most, kNegligible)) return 0;
  if (gap > kNegligible) return gap;
  settle(now);
  return 0;
}

}  // namespace shardclock
