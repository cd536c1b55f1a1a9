#include "engine/cluster/office.h"

#include "engine/cluster/game_state.h"

namespace shardclock::cluster {

void Office::turn(const ClockSample& now, const Contacts& contacts, CommandQueue& commands, const Founding& founding,
                  const std::function<Report()>& describe) {
  root_.turn(now, contacts, replica_.state(), consensus_.committed());
  if (root_.started() && !std::exchange(began_, true)) runner_.begin(now.host);
  CommandQueue::Entry* const command = commands.next();
  if (!root_.started() || (!consensus_.is_due(now.host) && command == nullptr)) return;

  const Report own = describe();
  const bool on_operators_word = command != nullptr && command->command.kind == Command::Kind::reset_members;
  const bool may_found = !own.elected || (founding.allowed && (root_.term().is_first || !notice_.has_shared_state));
  if (!replica_.state().exists() && (may_found || on_operators_word)) {
    replica_.replace({.timeline = own.timeline,
                      .version = {.origin = own.time, .number = 1},
                      .members = {{own.name, own.member}},
                      .staging = founding.staging});
  }
  notice_.has_shared_state = notice_.has_shared_state || replica_.stored_version().number != 0;
  consensus_.turn(own, contacts, now.host);
  // An outage goes in before any later change of a clock, so that every host applies the two in one order.
  if (consensus_.can_edit()) store_outages_and_history();
  // While only this host knows that there is a shared state, the next root could start another.
  const SharedState& state = replica_.state();
  const bool may_edit = !own.elected || founding.in_etcd || state.version.commanded || state.members.size() > 1;
  if (command != nullptr) runner_.turn(*command, may_edit, now.host);
  consensus_.review_members(now.host);
}

void Office::store_outages_and_history() {
  const ShardTime stored_until = replica_.state().outages_until;
  const auto is_new = [&](const Outage& outage) { return outage.to > stored_until; };
  if (observations_.empty() && std::ranges::none_of(notice_.outages, is_new)) return;
  SharedState next = replica_.state();
  skip_outages(next, notice_.outages);
  next.utc_history = history_with_observations();
  observations_.clear();
  consensus_.edit(std::move(next));
}

UtcHistory Office::history_with_observations() const {
  UtcHistory history = replica_.state().utc_history;
  for (const auto& [time, offset, stepped] : observations_) history.observe(time, offset, stepped);
  return history;
}

void Office::observe_utc(const Publication& publication, HostTime now) {
  constexpr size_t kMaxObservations = 1024;
  if (publication.facts.state == State::unsynced || rank_of(publication.facts) != root_.rank()) return;
  if (const Version& version = replica_.state().version; std::exchange(history_version_, version) != version) {
    history_ = history_with_observations();
  }
  const Nanos announced = notice_.announced - root_.unpublished();
  const Observation seen{publication.mapping.at(now), publication.facts.utc_offset,
                         announced - std::exchange(announced_, announced)};
  if (!history_.observe(seen.time, seen.offset, seen.stepped)) return;
  if (observations_.size() == kMaxObservations) observations_.pop_back();
  observations_.push_back(seen);
}

}  // namespace shardclock::cluster
