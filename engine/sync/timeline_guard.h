// Keeps a client on one timeline when a single address answers from several, as a load balancer can.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

namespace shardclock::sync {

class TimelineGuard {
 public:
  // Takes each reply's timeline, and says whether the reply may be used.
  bool admit(uint64_t timeline) {
    if (timeline == timeline_.value_or(timeline)) {
      contested_for_ = strangers_in_a_row_ > 0 ? kRunWhenContested : std::max(contested_for_ - 1, 0);
    } else {
      if (timeline == former_) contested_for_ = kRunWhenContested;
      if (++strangers_in_a_row_ < (contested() ? kRunWhenContested : kRun)) return false;
      former_ = timeline_;
      contested_for_ = 0;
    }
    timeline_ = timeline;
    strangers_in_a_row_ = 0;
    return true;
  }

  // Two timelines have lately answered in turn.
  bool contested() const { return contested_for_ > 0; }
  // Either that, or another timeline answered last.
  bool sees_another() const { return contested() || strangers_in_a_row_ > 0; }

 private:
  // So many replies in a row show that a timeline has replaced the old one. A burst brings them in a second.
  static constexpr int kRun = 3;
  // A fair balancer gives this many in a row once in a million tries.
  static constexpr int kRunWhenContested = 20;

  std::optional<uint64_t> timeline_;
  std::optional<uint64_t> former_;
  int strangers_in_a_row_ = 0;
  int contested_for_ = 0;  // So many more replies, if all are from its own timeline.
};

}  // namespace shardclock::sync
