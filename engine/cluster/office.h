// All that a host does for as long as it is the root: its decisions about time, and its edits of the shared state.
#pragma once

#include "engine/cluster/command_runner.h"

namespace shardclock::cluster {

// What the first root of a timeline needs to know to make its shared state.
struct Founding {
  bool allowed = true;  // Not if another host is known to have made it.
  bool staging = false;
  bool in_etcd = false;  // etcd says that there is one.
};

class Office {
 public:
  // The references are to parts of the host, which outlive this.
  Office(const Root& root, Notice& notice, Replica& replica, uint64_t& ballot, HostTime now)
      : root_(root),
        notice_(notice),
        replica_(replica),
        consensus_(replica, ballot, now),
        runner_(root_, notice, replica, consensus_),
        announced_(notice.announced) {}
  Office(const Office&) = delete;
  Office& operator=(const Office&) = delete;

  // `describe` makes the host's own report.
  void turn(const ClockSample& now, const Contacts& contacts, CommandQueue& commands, const Founding& founding,
            const std::function<Report()>& describe);
  // With each publication.
  void observe_utc(const Publication& publication, HostTime now);

  const Root& root() const { return root_; }

 private:
  struct Observation {
    ShardTime time;
    Nanos offset = 0;
    Nanos stepped = 0;
  };

  UtcHistory history_with_observations() const;
  void store_outages_and_history();

  Root root_;
  Notice& notice_;
  Replica& replica_;
  Consensus consensus_;
  CommandRunner runner_;
  bool began_ = false;

  // Changes of the UTC offset wait here for a majority. `history_` has them, on top of the shared state's.
  std::vector<Observation> observations_;
  UtcHistory history_;
  Version history_version_;
  Nanos announced_;
};

}  // namespace shardclock::cluster
