// What a root tells its members about the timeline, and each of them stores. The root decides it alone, since one
// survivor must be able to resume a timeline.
#pragma once

#include "engine/time/range.h"
#include "engine/timeline/downtime.h"
#include "engine/timeline/fields.h"

namespace shardclock {

void fields(auto& io, DowntimeAccount& account) { io(account.settled.ns, account.settled.confirmed, account.open); }

}  // namespace shardclock

namespace shardclock::cluster {

// Shard time that stands for a time in which the shard was down.
struct Outage {
  ShardTime from;
  ShardTime to;

  bool operator==(const Outage&) const = default;
};

struct Notice {
  // The root moves each outage into the shared state as soon as it has a majority.
  static constexpr size_t kMaxOutages = 8;

  ShardTime as_of;  // When the account last changed.
  DowntimeAccount downtime;
  Nanos announced = 0;            // The sum of the steps that roots have vouched for,
  Nanos long_step = 0;            // the longest of the recent ones,
  ShardTime long_step_to;         // and where that one ends.
  bool advanced = false;          // A staging timeline has been advanced.
  bool has_shared_state = false;  // Some host has, or may have, so no other may start one.
  std::vector<Outage> outages;

  bool operator==(const Notice&) const = default;

  void announce(Nanos size, ShardTime to) {
    announced = std::min(announced + size, kTimeRange - 1);
    if (size < long_step && to - long_step_to < long_step) return;
    long_step = size;
    long_step_to = to;
  }

  // How far a host that has `taken` of the announced steps, and stands at `time`, may step on this notice's word. A
  // root that died between announcing a step and taking it has left the sum too high, so the time is asked too.
  Nanos vouches_for(Nanos taken, ShardTime time) const {
    return std::max(announced - taken, time < long_step_to ? long_step : 0);
  }

  void add(const Outage& outage) {
    if (outage.to <= outage.from || std::ranges::count(outages, outage) > 0) return;
    outages.insert(std::ranges::upper_bound(outages, outage.from, std::less<>(), &Outage::from), outage);
    if (outages.size() > kMaxOutages) outages.erase(outages.begin());
  }

  bool plausible() const {
    const auto sound = [](const Outage& outage) {
      return in_time_range(outage.from.ns) && in_time_range(outage.to.ns);
    };
    return in_time_range(as_of.ns) && downtime.settled.ns > -kTimeRange && in_time_range(downtime.settled.ns / 2) &&
           announced >= 0 && in_time_range(announced) && long_step >= 0 && in_time_range(long_step) &&
           in_time_range(long_step_to.ns) && outages.size() <= kMaxOutages && std::ranges::all_of(outages, sound);
  }
};

void fields(auto& io, Outage& outage) { io(outage.from, outage.to); }
void fields(auto& io, Notice& notice) {
  io(notice.as_of, notice.downtime, notice.announced, notice.long_step, notice.long_step_to, notice.advanced,
     notice.has_shared_state, notice.outages);
}

}  // namespace shardclock::cluster
