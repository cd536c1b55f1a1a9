// Tells a local clock that runs at the wrong pace from one that has jumped.
//
// Two exchanges limit the pace between them, whatever their delays were. A clock that keeps one pace satisfies the
// limits of every pair. A jump does not, because the exchanges on each side of it show a true pace. So a pace is
// believed once the tracker has broken three times, and one pace still explains every exchange since before the first
// break.
#pragma once

#include <optional>

#include "engine/sync/exchange.h"

namespace shardclock::sync {

// A pace is the shard time that passes in a unit of local time.
struct PaceRange {
  // Speed hacks run a clock at 0.1 to 10 times. Anything further off is taken for a jump.
  static constexpr double kMost = 16;

  double least = 1 / kMost;
  double most = kMost;

  bool overlaps(const PaceRange& other) const { return least <= other.most && other.least <= most; }
  bool within(const PaceRange& other) const { return other.least <= least && most <= other.most; }
  bool measured() const { return most < kMost; }
  double middle() const { return (least + most) / 2; }
};

class PaceDetector {
 public:
  // `broke` says that the exchange missed the tracker's bound.
  void add(const Exchange& exchange, Nanos resolution, bool broke);

  // The paces that explain the longest run of exchanges up to the newest.
  const PaceRange& overall() const { return overall_.paces; }
  // Those that explain the exchanges since the last break, at which the pace may have changed.
  const PaceRange& recent() const { return recent_.paces; }
  bool confirmed() const { return breaks_ >= kBreaksToConfirm; }

 private:
  static constexpr int kBreaksToConfirm = 3;

  struct Run {
    std::optional<Exchange> first;
    PaceRange paces;

    // False if the run cannot go on to this exchange.
    bool extend(const Exchange& exchange, Nanos resolution);
  };

  Run overall_;
  Run recent_;
  int breaks_ = 0;  // Within `overall_`.
};

}  // namespace shardclock::sync
