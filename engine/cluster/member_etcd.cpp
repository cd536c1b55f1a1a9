// A member's part under --etcd: its rounds, whom it polls, and handing the seat over at a clean stop.
#include "engine/cluster/member.h"

namespace shardclock::cluster {
namespace {

// A stop waits no longer than this for the heir.
constexpr Nanos kLongestStop = kSecond;

}  // namespace

bool Member::wants_members(HostTime now) const {
  const std::vector<Upstream>& upstreams = follower_.upstreams();
  const auto useless = [&](const Upstream& upstream) { return upstream.condition(now) != UpstreamState::agreed; };
  return round_period() != Election::kCalmRound || upstreams.size() < kPeers || std::ranges::any_of(upstreams, useless);
}

Nanos Member::round_period() const {
  if (!office_ && heir_ == options_.name) return Keeper::kPeriod / 2;
  const bool following = keeper_.serving() && !office_ && keeper_.reference().facts.state == State::synced;
  return following && election_.state() == EtcdState::ok ? Election::kCalmRound : Election::kRound;
}

// Hosts may be listed in etcd that are not members yet. One that has never had the timeline speaks for no members,
// unless there are none.
bool Member::is_heard_by_majority(const View& view) const {
  const size_t members = replica_.state().members.size(), heard = contacts_.audience() + size_t{1};
  const size_t listed = view.synced ? view.synced->size() + view.unsynced.size() : 0;
  const bool may_speak = keeper_.record() || (view.facts && !view.facts->has_shared_state);
  if (members == 0 && (!may_speak || heard == 1 || listed == 0)) return false;
  return 2 * heard > std::max(members, listed);
}

Proposal Member::consider(const View& view, const ClockSample& now) {
  const auto answers_at_seat = [&](const Upstream& upstream) {
    return view.root && upstream.address() == view.root->address && upstream.answers(now.host);
  };
  const SharedState& shared = replica_.state();
  const Candidate candidate{
      .keeper = keeper_,
      .root = office_ ? &office_->root() : nullptr,
      .hears_time = follower_.hears_time(),
      .silence = follower_.silence(now.host),
      .hears_seat = std::ranges::any_of(follower_.upstreams(), answers_at_seat),
      .is_heir = heir_ == options_.name,
      .audience = contacts_.audience(),
      .heard_by_majority = is_heard_by_majority(view),
      .keys = keys_,
      .proven_keys = host_.keys,
      .has_shared_state = replica_.stored_version().number != 0,
      .staging = shared.staging,
      .account = keeper_.record() ? std::optional(DatedOffset{host_.notice.as_of, host_.notice.downtime.settled})
                                  : std::nullopt};
  Proposal proposal = election_.consider(view, now, candidate);
  if (stopping()) return {.listing = view.listing};
  if (proposal.resign) {
    leave_office();
    keeper_.resign();
  }
  if (election_.state() == EtcdState::other_timeline) return proposal;

  const bool has_record = view.record && (keeper_.timeline() == 0 || keeper_.timeline() == view.record->timeline);
  if (has_record) {
    etcd_timeline_ = view.record->never_served() ? 0 : view.record->timeline;
    etcd_rank_ = rank_of(*view.record);
    keeper_.set_created(view.record->created);
  }
  const bool has_facts = has_record && view.facts && view.facts->timeline == view.record->timeline;
  const bool founded = has_facts && view.facts->has_shared_state;
  founding_ = {.allowed = !founded, .staging = has_facts && view.facts->staging, .in_etcd = founded};
  // After a reboot, that is this host's former self until the lease ends.
  const bool seat_is_here = view.root && view.root->address == options_.name && view.root->id != options_.keeper.host;
  seat_here_since_ = seat_is_here ? seat_here_since_.value_or(now.host) : std::optional<HostTime>();
  if (seat_is_here && now.host - *seat_here_since_ > 2 * view.lease) {
    election_.failed("its root is at " + options_.name + " too; give each member its own --listen or --advertise");
  }
  seat_ = view.root ? view.root->address : "";
  choose_upstreams(view, now.host);
  return proposal;
}

void Member::committed(const Proposal& proposal) {
  if (!proposal.term || stopping()) return;
  // The host may have found a root to follow while the transaction was under way.
  const ClockFacts& facts = proposal.term->facts;
  const bool same_timeline = keeper_.timeline() == 0 || keeper_.timeline() == facts.timeline;
  if (!same_timeline || rank_of(keeper_.reference().facts) > rank_of(facts)) return;
  keeper_.set_created(proposal.record->created);
  etcd_rank_ = rank_of(facts);
  heir_.clear();
  take_office(*proposal.term, now_.host);
}

// The root, then those that give the time, then those that etcd lists. While the host lacks a root it keeps whoever
// else it knows too: they may be its witnesses or its audience, and etcd may have forgotten them.
void Member::choose_upstreams(const View& view, HostTime now) {
  std::vector<std::string> chosen;
  const auto choose = [&](const std::string& address) {
    const bool known = address.empty() || address == options_.name || std::ranges::count(chosen, address) > 0;
    if (!known && chosen.size() <= kPeers) chosen.push_back(address);
  };
  const auto keep_if = [&](auto&& wanted) {
    for (const Upstream& upstream : follower_.upstreams()) {
      if (wanted(upstream)) choose(upstream.address());
    }
  };
  const bool settled = view.root && keeper_.serving() && keeper_.reference().facts.state == State::synced;
  choose(seat_);
  choose(heir_);
  keep_if([&](const Upstream& upstream) { return !view.synced || upstream.condition(now) == UpstreamState::agreed; });
  if (!settled) keep_if([&](const Upstream& upstream) { return upstream.answers(now); });
  for (const Peer& peer : view.synced.value_or(std::vector<Peer>())) choose(peer.address);
  for (const Peer& peer : view.unsynced) {
    if (!settled) choose(peer.address);
  }
  keep_if([&](const Upstream& upstream) { return !settled || !upstream.lost(now); });
  set_upstreams(chosen, now);
}

void Member::stop() {
  stopping_since_ = now_.host;
  keeper_.stop();
}

bool Member::stopped() const {
  if (!stopping_since_) return false;
  const bool awaits_heir = office_ && options_.elected && (!heir_.empty() || now_.host == *stopping_since_);
  return (keeper_.stopped() && !awaits_heir) || std::abs(now_.host - *stopping_since_) > kLongestStop;
}

// A stopping root names the follower that most can hear, and serves until that one leads.
void Member::hand_over(HostTime now) {
  if (!stopping()) return heir_.clear();
  const Report* best = nullptr;
  for (const Contact* contact : contacts_.all()) {
    const Report& report = contact->report;
    if (report.name == heir_ && report.can_lead) return;
    const bool fit = report.can_lead && report.rank == office_->root().rank() && report.state == State::synced;
    if (fit && (best == nullptr || report.audience > best->audience)) best = &report;
  }
  heir_ = best != nullptr ? best->name : "";
  poll_heir(now);
}

void Member::hear_of_heir(HostTime now) {
  const Contact* source = contacts_.at(source_);
  heir_ = source != nullptr && source->report.rank == rank_of(keeper_.reference().facts) ? source->report.heir : "";
  poll_heir(now);
}

// So that it is followed as soon as it leads.
void Member::poll_heir(HostTime now) {
  if (heir_.empty() || heir_ == options_.name) return;
  std::vector<std::string> addresses = upstream_addresses();
  if (std::ranges::count(addresses, heir_) == 0) addresses.push_back(heir_);
  set_upstreams(addresses, now);
  for (Upstream& upstream : follower_.upstreams()) {
    if (upstream.address() == heir_) upstream.hurry();
  }
}

}  // namespace shardclock::cluster
