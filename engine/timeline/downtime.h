// How much of the time that a shard was down has yet to pass in the game.
//
// Downtime is the difference of two wall readings, either of which may be wrong, and a step of shard time cannot be
// taken back. So the account keeps the last reading that was confirmed, as its offset from shard time. The debt is how
// far the present offset is above that one. Counting it closes the gap, so nothing can be counted twice, and until then
// it outlives any number of reboots.
#pragma once

#include <algorithm>

#include "engine/time/time.h"

namespace shardclock {

// Whether the time that a shard was down passes in the game.
enum class Downtime : uint8_t { count, skip };

struct DowntimeOptions {
  Downtime policy = Downtime::count;
  Nanos most = 30 * kDay;  // A longer gap is counted only on an operator's word.
};

// A wall reading, as UTC less shard time.
struct UtcOffset {
  Nanos ns = 0;
  bool confirmed = false;

  bool operator==(const UtcOffset&) const = default;
};

struct DowntimeAccount {
  // A gap up to this needs no confirmation: an ordinary reboot takes less, and a wrong one does little harm.
  static constexpr Nanos kShortGap = 300 * kSecond;
  // A debt up to this is not worth a step.
  static constexpr Nanos kNegligible = kSecond;

  UtcOffset settled;  // The last reading at which nothing was owed.
  // The shard has been down since, so a rise in the offset is debt, and not a jump of the wall clock.
  bool open = false;

  bool operator==(const DowntimeAccount&) const = default;

  Nanos debt(Nanos offset) const { return open ? std::max<Nanos>(offset - settled.ns, 0) : 0; }
  void settle(UtcOffset now) { *this = {now, false}; }

  // What a root that resumes from the mark counts at once. `before` is the last reading, confirmed or not.
  Nanos at_cold_start(UtcOffset now, Nanos before, const DowntimeOptions& options) const;
  // Whether waiting for `now` to be confirmed would get a long gap counted.
  bool awaits_confirmation(UtcOffset now, const DowntimeOptions& options) const;
  // At each of the root's turns. Returns the debt to count now, if there is evidence for it.
  Nanos review(UtcOffset now, const DowntimeOptions& options);
};

}  // namespace shardclock
