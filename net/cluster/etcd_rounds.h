// The thread that talks to etcd for a member.
#pragma once

#include "net/cluster/registry.h"
#include "net/cluster/shared_member.h"

namespace shardclock::cluster {

class EtcdRounds {
 public:
  // Contacts nobody yet. Throws if the settings cannot be used.
  EtcdRounds(const ClusterSettings& settings, Peer self, SharedMember& shared)
      : registry_(settings, std::move(self)), shared_(shared) {}

  void start();
  // Ends the rounds and leaves etcd, which it waits for only briefly.
  void stop();

 private:
  void run(const StopSignal& stop);
  void hold_round();

  Registry registry_;
  SharedMember& shared_;
  HostClock host_;
  StopSignal left_;
  std::optional<Worker> thread_;
};

}  // namespace shardclock::cluster
