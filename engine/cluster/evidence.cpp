#include "engine/cluster/evidence.h"

#include <algorithm>
#include <cstdlib>

namespace shardclock::cluster {
namespace {

// A smaller lead is within what a network's asymmetry can cause, and followers slew it away.
constexpr Nanos kLeastLead = 10 * kMillisecond;

bool agree(WallTime a, WallTime b) { return std::abs(a - b) <= kAgreement; }

// The middle of a majority that agree, if there is one. One clock is no majority, even of one.
std::optional<WallTime> majority_wall(std::vector<WallTime> walls, size_t members) {
  const size_t needed = std::max<size_t>(std::max(members, walls.size()) / 2 + 1, 2);
  std::sort(walls.begin(), walls.end());
  for (size_t first = 0; first + needed <= walls.size(); ++first) {
    if (agree(walls[first], walls[first + needed - 1])) return walls[first + (needed - 1) / 2];
  }
  return std::nullopt;
}

}  // namespace

Utc judge_utc(WallReadings readings) {
  const WallTime own = readings.own;
  const std::optional<WallTime>& published = readings.published;
  readings.others.push_back(own);
  if (const std::optional<WallTime> majority = majority_wall(std::move(readings.others), readings.members)) {
    if (agree(own, *majority)) return {own, true};
    return {published && agree(*published, *majority) ? *published : *majority, true, true};
  }
  // Those that have yet to be heard may contradict it.
  if (readings.more_may_come) return published && !agree(own, *published) ? Utc{*published, false, true} : Utc{own};
  return {own, readings.ntp.synced && readings.ntp.max_error <= kAgreement};
}

Nanos witnessed_lead(Witnesses witnesses) {
  std::vector<Nanos>& leads = witnesses.leads;
  std::sort(leads.begin(), leads.end());
  Nanos best = 0;
  const auto weigh = [&](Nanos a, Nanos b) {
    if (std::max(a, b) - kAgreement <= std::min(a, b)) best = std::max(best, std::min(a, b));
  };
  for (size_t i = 0; i < leads.size(); ++i) {
    if (i > 0) weigh(leads[i - 1], leads[i]);
    for (const Nanos wall_lead : witnesses.wall_leads) weigh(leads[i], wall_lead);
  }
  for (const Nanos lead : witnesses.single_leads) {
    if (lead <= witnesses.single_limit) best = std::max(best, lead);
  }
  return best > kLeastLead ? best : 0;
}

}  // namespace shardclock::cluster
