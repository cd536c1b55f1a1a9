// The clock that a player sees: a tracker for each server, their vote, and the slew that hides corrections.
// It knows nothing of packets, so the client and `replay` show the same time for the same exchanges.
#pragma once

#include <vector>

#include "engine/sync/slew.h"
#include "engine/sync/tracker.h"
#include "engine/sync/vote.h"

namespace shardclock::sync {

// Why the time shown jumped. The numbers are those of the C API.
enum class StepCause : uint8_t { none, hint_replaced, new_timeline, clock_break };

inline constexpr std::array kStepCauseNames = {"none", "hint_replaced", "new_timeline", "clock_break"};

constexpr const char* name(StepCause cause) { return kStepCauseNames[static_cast<size_t>(cause)]; }

struct Steps {
  uint32_t count = 0;
  StepCause last_cause = StepCause::none;
  Nanos last_size = 0;
};

struct Shown {
  ShardTime time;
  ShardTime earliest;  // The bound holds both the true time and `time`.
  ShardTime latest;
};

class SyncedClock {
 public:
  // A server that has been silent for `patience` is stale.
  SyncedClock(size_t servers, const TrackerOptions& options, Nanos patience);

  // `term` is that of the server's root.
  Update add(size_t server, const Exchange& exchange, uint32_t term = 0);
  // A time that the server stamped a moment ago. Ignored once there is a real one.
  void hint(ShardTime time, HostTime now);
  // The clock may have been read up to `now`, so no slew starts before it.
  void advance(HostTime now);
  // The local clock has gone back: there is no time until the next exchange.
  void lose_time(HostTime now);

  bool has_time() const { return source_ >= Source::hint; }
  // These two need has_time().
  ShardTime time(HostTime now) const {
    const Nanos elapsed = agreed_.elapsed_until(now);
    const auto length = static_cast<double>(elapsed);
    // One rounding for both terms, or the sum could fall by a nanosecond.
    return agreed_.time + elapsed + static_cast<Nanos>(length * drift_ + slew_.gap_after(length));
  }
  Shown read(HostTime now) const;

  bool hinted() const { return source_ == Source::hint; }
  // The servers have no majority, and the clock runs on from their last agreement.
  bool disputed() const { return disputed_; }
  bool stale(size_t server, HostTime now) const;
  uint64_t timeline() const { return timeline_; }
  const Estimate& estimate() const { return agreed_; }
  const Steps& steps() const { return steps_; }
  const Tracker& tracker(size_t server) const { return trackers_[server]; }
  const Ballot& ballot(size_t server) const { return ballots_[server]; }

 private:
  enum class Source : uint8_t { none, lost, hint, servers };

  void hold_vote();
  bool awaiting_quorum() const;
  void adopt(const Agreement& agreement);
  StepCause step_cause(const Agreement& agreement, Nanos correction) const;

  Estimate agreed_;
  double drift_ = 0;
  Slew slew_;
  Source source_ = Source::none;
  bool disputed_ = false;
  uint64_t timeline_ = 0;
  uint32_t term_ = 0;
  Steps steps_;

  std::vector<Tracker> trackers_;
  std::vector<Ballot> ballots_;
  Nanos patience_;
  HostTime now_{-kMaxTime};
  HostTime last_break_{-kMaxTime};
  HostTime last_election_{-kMaxTime};
  std::optional<HostTime> first_exchange_;
};

}  // namespace shardclock::sync
