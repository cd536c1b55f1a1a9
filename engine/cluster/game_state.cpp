#include "engine/cluster/game_state.h"

namespace shardclock::cluster {

bool skip_outages(SharedState& state, const std::vector<Outage>& outages) {
  const ShardTime before = state.outages_until;
  for (const Outage& outage : outages) {
    if (outage.to <= state.outages_until) continue;
    state.clocks.skip_downtime(std::max(outage.from, state.outages_until), outage.to);
    state.outages_until = outage.to;
  }
  return state.outages_until != before;
}

void GameState::update(uint64_t timeline, const Replica& replica, const std::vector<Outage>& outages,
                       bool utc_confirmed, HostTime now) {
  // A change is stored before it is published, so that a reboot cannot take it back. A failing disk does not stop it.
  constexpr Nanos kWaitForDisk = GameClock::kDefaultLead / 2;
  const SharedState& newest = replica.state();
  const bool differs = newest.version != taken_.version || timeline != facts_.timeline;
  unstored_since_ = differs ? unstored_since_.value_or(now) : std::optional<HostTime>();
  const bool takes = differs && (timeline != facts_.timeline || newest.version == replica.stored_version() ||
                                 std::abs(now - *unstored_since_) > kWaitForDisk);
  if (takes) {
    taken_ = newest;
    unstored_since_.reset();
  }
  clocks_changed_ = takes || outages != outages_;
  if (clocks_changed_) {
    shared_ = taken_;
    skip_outages(shared_, outages_ = outages);
  }
  facts_changed_ = clocks_changed_ || utc_confirmed != facts_.utc_confirmed;
  if (facts_changed_) facts_ = {timeline, utc_confirmed, shared_.staging, shared_.ancestry};
}

void GameState::before_clock(GameSegment& segment, const std::function<Reading()>& read_clock) const {
  if (!facts_changed_) return;
  GameWriter writer(segment, read_clock);
  const FactsEntry published = segment.facts.load_or_empty();
  // A host that has lost its files keeps what readers have, until another member gives it the state again.
  if (clocks_changed_ && (shared_.exists() || published.timeline != facts_.timeline)) {
    const bool has_own_floors = clock_survived_ && published.timeline == facts_.timeline;
    writer.publish(shared_.clocks, has_own_floors ? std::vector<Stamp>() : old_floors_);
    writer.publish(facts_.timeline, shared_.utc_history);
  }
  // UTC is called confirmed only once the confirmed offset is out.
  TimelineFacts facts = facts_;
  facts.utc_confirmed = facts.utc_confirmed && published.utc_confirmed != 0;
  writer.publish(facts);
}

void GameState::after_clock(GameSegment& segment, const std::function<Reading()>& read_clock, ShardTime mark) {
  GameWriter writer(segment, read_clock);
  writer.clock_stored();
  if (facts_changed_) writer.publish(facts_);
  if (shared_.exists() && (std::exchange(floors_mark_, mark) != mark || clocks_changed_))
    floors_ = writer.reached(mark);
}

}  // namespace shardclock::cluster
