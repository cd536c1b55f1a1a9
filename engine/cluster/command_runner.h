// Carries out commands at the root, one at a time. Each is checked, applied whole, and answered only once a majority
// has stored it.
#pragma once

#include "engine/cluster/root.h"
#include "engine/replication/command_queue.h"
#include "engine/replication/consensus.h"

namespace shardclock::cluster {

class CommandRunner {
 public:
  CommandRunner(Root& root, const Notice& notice, Replica& replica, Consensus& consensus)
      : root_(root), notice_(notice), replica_(replica), consensus_(consensus) {}

  // When the root has started its time, and members begin to follow it.
  void begin(HostTime now) { since_ = now; }

  // After the root's and the consensus's turns.
  void turn(CommandQueue::Entry& entry, bool may_edit, HostTime now);

 private:
  struct Applied {
    uint64_t id = 0;
    std::string text;
    bool is_edit = false;
    std::optional<HostTime> committed_at;
  };

  // Each returns what to tell the operator, or throws std::invalid_argument with nothing changed.
  std::string apply(const Command& command, HostTime now);
  std::string change_clock(const Command& command, SharedState& next, HostTime now) const;
  std::string advance(const Command& command, SharedState& next, HostTime now);
  std::string reset_members();
  std::string list_members() const;
  std::string lack_of_majority() const;
  std::optional<std::string> finish(const Command& command, HostTime now);

  Root& root_;
  const Notice& notice_;
  Replica& replica_;
  Consensus& consensus_;
  std::optional<Applied> applied_;
  HostTime since_;
};

}  // namespace shardclock::cluster
