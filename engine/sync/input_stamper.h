// The time that a player claims for an input.
//
// An input cannot arrive before it was made, so the only claim that is sure not to lie after its own arrival is one
// that the true time has already passed. The stamp is therefore the latest time that the client can prove: the lower
// end of its bound, or a server's time that the game has seen. The best guess would not do, as it can be ahead by half
// a round trip.
//
// A stamp never goes back, so one that ran ahead would stay ahead. That is why a gap between frames, which may have
// been a jump of the local clock, counts only once a server has confirmed it.
#pragma once

#include <algorithm>
#include <optional>

#include "engine/sync/estimate.h"

namespace shardclock::sync {

class InputStamper {
 public:
  // A game that reports no server times may go `longest_idle` between calls.
  explicit InputStamper(Nanos longest_idle) : longest_idle_(longest_idle) {}

  void saw_server_time(ShardTime time) {
    last_seen_ = time;
    stamp_ = std::max(stamp_.value_or(time), time);
  }

  // Takes each local time that the game gives.
  void note_call(HostTime now) {
    if (last_call_ && now - *last_call_ > (last_seen_ ? kLongestTrustedGap : longest_idle_)) {
      unconfirmed_ = std::min(unconfirmed_ + (now - *last_call_), kTimeRange);
      gap_end_ = now;
    }
    last_call_ = now;
    gap_end_ = std::min(gap_end_, now);
  }

  // The request that left at `sent` has been answered.
  void note_reply(HostTime sent) {
    if (sent >= gap_end_) unconfirmed_ = 0;
  }

  // Times of two timelines do not compare, so the stamps start again. `latest` is the bound on the new one.
  void note_new_timeline(ShardTime latest) { stamp_ = last_seen_ && *last_seen_ <= latest ? last_seen_ : std::nullopt; }

  // `earliest` is the lower end of the client's bound, if it has a time.
  std::optional<ShardTime> stamp(std::optional<ShardTime> earliest) {
    if (!earliest || !in_range(earliest->ns)) return stamp_;
    if (stamp_) unconfirmed_ = std::clamp<Nanos>(*earliest - *stamp_, 0, unconfirmed_);
    const ShardTime proven = std::max(*earliest - unconfirmed_, ShardTime(-kTimeRange));
    stamp_ = std::max(stamp_.value_or(proven), proven);
    return stamp_;
  }

  std::optional<ShardTime> last_seen() const { return last_seen_; }

 private:
  // Snapshots confirm a longer gap at once, so doubting one costs nothing.
  static constexpr Nanos kLongestTrustedGap = 100 * kMillisecond;

  Nanos longest_idle_;
  std::optional<ShardTime> stamp_;
  std::optional<ShardTime> last_seen_;
  std::optional<HostTime> last_call_;
  HostTime gap_end_ = kNever;
  Nanos unconfirmed_ = 0;
};

}  // namespace shardclock::sync
