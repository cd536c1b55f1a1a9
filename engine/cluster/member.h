// One host of a cluster, whole: its helm, its follower and its part in elections. It is handed the time, packets and
// etcd's answers, so the daemon and the simulation run the same code. One thread at a time.
#pragma once

#include "engine/cluster/election.h"
#include "engine/cluster/follower.h"

namespace shardclock::cluster {

struct MemberOptions {
  HelmOptions helm;                    // With the host's id.
  std::vector<std::string> upstreams;  // Those of --follow, or the members last known.
  std::string address;                 // Where fellow members reach this one. Empty: there are no elections.
  sync::FilterKind filter = sync::FilterKind::envelope;
  SipKey seed;  // Random.
};

class Member {
 public:
  // Throws as resume() does.
  Member(const std::optional<Record>& record, const Publication& live, Clock& clock, const MemberOptions& options);

  // Every Keeper::kPeriod: poll, publish this, and write the helm's record if it has one.
  const Publication& turn(const ClockSample& now);
  Follower& follower() { return follower_; }
  Helm& helm() { return helm_; }
  const Helm& helm() const { return helm_; }

  // A round with etcd: read it, consider what it holds, and report a proposal whose transaction held.
  bool wants_members(HostTime now) const;
  Proposal consider(const View& view, const ClockSample& now);
  void committed(const Proposal& proposal);
  void etcd_failed(std::string cause) { election_.failed(std::move(cause)); }
  Nanos round_period() const;

  std::vector<std::string> upstream_addresses() const;
  Status status(HostTime now) const;

 private:
  bool elected() const { return !options_.address.empty(); }
  void choose_upstreams(const View& view, HostTime now);

  MemberOptions options_;
  Helm helm_;
  Follower follower_;
  Election election_;
  uint64_t announced_timeline_ = 0;  // In etcd.
};

}  // namespace shardclock::cluster
