#include "engine/cluster/member.h"

namespace shardclock::cluster {
namespace {

FollowerOptions follower_options(const MemberOptions& options) {
  return {.host = options.helm.keeper.host,
          .elected = !options.address.empty(),
          .tick_rate = options.helm.resume.tick_rate,
          .tracker = {.filter = options.filter, .max_drift = options.helm.keeper.max_drift},
          .seed = options.seed};
}

}  // namespace

Member::Member(const std::optional<Record>& record, const Publication& live, Clock& clock, const MemberOptions& options)
    : options_(options),
      helm_(record, live, clock, options.helm),
      follower_(follower_options(options), clock.sample().host),
      election_(options.helm, std::max<uint64_t>(siphash(options.seed, 0, 1), 1)) {
  follower_.set_upstreams(options.upstreams, clock.sample().host);
  // A root that restarts is the root still, with or without etcd.
  if (!elected() || helm_.reference().facts.root != options.helm.keeper.host) helm_.lose_touch();
}

const Publication& Member::turn(const ClockSample& now) {
  if (helm_.observe(now)) follower_.forget(now.host);
  const uint64_t timeline = helm_.timeline() != 0 ? helm_.timeline() : announced_timeline_;
  if (const std::optional<Reference> reference =
          follower_.choose(now.host, {timeline, helm_.reference(), helm_.serving(), helm_.leading()})) {
    helm_.aim(*reference);
  }
  if (!helm_.leading() && follower_.silence(now.host) > Follower::kPatience) helm_.lose_touch();
  helm_.set_idle_hops(follower_.idle_hops());
  return helm_.turn(now);
}

bool Member::wants_members(HostTime now) const {
  const std::vector<Upstream>& upstreams = follower_.upstreams();
  const auto useless = [&](const Upstream& upstream) { return upstream.condition(now) != Standing::agreed; };
  return round_period() != Election::kCalmRound || upstreams.size() < kPeers ||
         std::any_of(upstreams.begin(), upstreams.end(), useless);
}

Proposal Member::consider(const View& view, const ClockSample& now) {
  Proposal proposal = election_.consider(view, now, {follower_.silence(now.host), follower_.hears_time()}, helm_);
  if (election_.state() == EtcdState::other_timeline) return proposal;
  if (view.record) {
    announced_timeline_ = view.record->timeline;
    helm_.set_created(view.record->created);
  }
  if (view.root && view.root->address == options_.address && view.root->id != options_.helm.keeper.host) {
    election_.failed("its root is at " + options_.address + " too; give each member its own --listen or --advertise");
  }
  choose_upstreams(view, now.host);
  return proposal;
}

void Member::committed(const Proposal& proposal) {
  if (!proposal.mandate) return;
  // The host may have found a root to follow while the transaction was under way.
  const bool same_timeline = helm_.timeline() == 0 || helm_.timeline() == proposal.mandate.facts.timeline;
  if (!same_timeline || rank_of(helm_.reference().facts) > rank_of(proposal.mandate.facts)) return;
  helm_.set_created(proposal.record->created);
  helm_.lead(proposal.mandate);
}

Nanos Member::round_period() const {
  const bool following = helm_.serving() && !helm_.leading() && helm_.reference().facts.state == State::synced;
  return following && election_.state() == EtcdState::ok ? Election::kCalmRound : Election::kRound;
}

// The root, then those that answer, then those that etcd lists. The silent are kept too while the host lacks a root,
// since etcd may have forgotten them.
void Member::choose_upstreams(const View& view, HostTime now) {
  std::vector<std::string> chosen;
  const auto choose = [&](const std::string& address) {
    const bool known = address == options_.address || std::find(chosen.begin(), chosen.end(), address) != chosen.end();
    if (!known && chosen.size() <= kPeers) chosen.push_back(address);
  };
  if (view.root) choose(view.root->address);
  for (const Upstream& upstream : follower_.upstreams()) {
    if (!view.synced || upstream.condition(now) == Standing::agreed) choose(upstream.address());
  }
  for (const Peer& peer : view.synced.value_or(std::vector<Peer>())) choose(peer.address);
  const bool settled = view.root && helm_.serving() && helm_.reference().facts.state == State::synced;
  for (const Upstream& upstream : follower_.upstreams()) {
    if (!settled || !upstream.lost(now)) choose(upstream.address());
  }
  follower_.set_upstreams(chosen, now);
}

std::vector<std::string> Member::upstream_addresses() const {
  std::vector<std::string> addresses;
  for (const Upstream& upstream : follower_.upstreams()) addresses.push_back(upstream.address());
  return addresses;
}

Status Member::status(HostTime now) const {
  Status status{.host = options_.helm.keeper.host,
                .etcd = elected() ? election_.state() : EtcdState::unused,
                .etcd_detail = decltype(status.etcd_detail)::of(election_.detail())};
  helm_.describe(now, status);
  const Publication& publication = helm_.publication();
  const auto own = publication.facts.timeline != 0 ? std::optional(publication.mapping.at(now)) : std::nullopt;
  for (const Upstream& upstream : follower_.upstreams())
    status.slots[status.upstream_count++] = upstream.status(now, own);
  return status;
}

}  // namespace shardclock::cluster
