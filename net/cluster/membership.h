// Runs a Member on real clocks, sockets and etcd.
//
// The keeper's thread polls and publishes. The disk, etcd, and names with the log each have a thread of their own,
// and none holds the lock while it waits, so none can delay a publication.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <set>

#include "engine/cluster/member.h"
#include "engine/os/random.h"
#include "engine/shm/clock_segment.h"
#include "engine/time/system_clock.h"
#include "engine/wire/responder.h"
#include "net/cluster/journal.h"
#include "net/cluster/poll_socket.h"
#include "net/cluster/registry.h"

namespace shardclock::cluster {

// The parts of the server that a member works with. They outlive it.
struct Host {
  Disk& disk;
  ClockSegment& segment;
  CountersSegment& counters;
  const Seqlock<Policy>& policy;
  const std::function<void(const Publication&)>& before_publishing;
  Address listening;
};

class Membership {
 public:
  // On return the clock is published, though it may be unsynced. Throws, with the cause and the remedy.
  Membership(const ClusterSettings& settings, const HelmOptions& options, const Publication& live, const Host& host);

 private:
  void keep_time(const StopSignal& stop);
  void poll();
  void receive_for(Nanos length, const StopSignal& stop);
  void turn();
  void keep_record(const StopSignal& stop);
  void keep_place(const StopSignal& stop);
  void hold_round();
  void keep_house(const StopSignal& stop);
  void look_up(const std::vector<std::string>& names);
  void remember(const std::vector<std::string>& names);

  Host host_;
  const ClockReader reader_;
  SeqlockCache<Policy> policy_;
  const uint64_t session_id_ = random_word();  // New whenever the nonces start again.
  PollSocket socket_;
  std::optional<Registry> registry_;
  std::set<std::string> unknown_names_;  // Each is logged once.

  std::mutex mutex_;  // Guards the next three.
  SystemClock clock_;
  std::optional<Member> member_;
  std::map<std::string, Address> addresses_;
  std::condition_variable turned_;

  std::optional<Worker> keeper_thread_;
  std::optional<Worker> record_thread_;
  std::optional<Worker> house_thread_;
  std::optional<Worker> etcd_thread_;
};

}  // namespace shardclock::cluster
