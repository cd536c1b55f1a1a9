// The cluster's keys in etcd. docs/cluster.md lists them.
//
// It reads the present and never watches, so compaction cannot affect it, and it keeps nothing between rounds but a
// lease, so neither can an etcd that has been emptied or restored.
#pragma once

#include "engine/cluster/election.h"
#include "net/cluster/gateway.h"

namespace shardclock::cluster {

// Every call blocks, and throws EtcdError when it fails. One thread at a time.
class Registry {
 public:
  Registry(const ClusterSettings& settings, Peer self);

  // Renews the lease, or takes a new one, and reads every key at one revision.
  View read(bool with_members);
  void list(Listing listing);
  // Says whether the transaction held.
  bool commit(const View& view, const Proposal& proposal);
  void give_up_on(const StopSignal& stop) { gateway_.give_up_on(stop); }

 private:
  void renew_lease();
  std::string listing_key(Listing listing) const;

  Gateway gateway_;
  Peer self_;
  std::string prefix_;  // With a final slash.
  int64_t lease_ = 0;
};

}  // namespace shardclock::cluster
