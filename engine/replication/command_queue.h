// Commands on their way to the root, and results on their way back. A member asks its source again and again, through
// any change of root, until it has a result or it times out.
#pragma once

#include <list>

#include "engine/replication/contacts.h"

namespace shardclock::cluster {

class CommandQueue {
 public:
  // Longer than an election and a root's wait for its downtime to be confirmed.
  static constexpr Nanos kTimeout = 15 * kSecond;

  struct Entry {
    Command command;
    uint32_t asker = 0;  // The member that passed it on; 0 for this host's operator.
    HostTime since;
    HostTime asked_at;
    HostTime passed_on_at = kNever;
    std::optional<Rank> first_root;  // The first that may have applied it,
    bool several_roots = false;      // and whether there was another.
    std::optional<CommandResult> result;
    bool result_sent = false;

    void reaches(const Rank& root);
  };

  // From this host's operator. Its result comes within kTimeout.
  void submit(const Command& command, HostTime now);
  std::optional<CommandResult> take_result(uint64_t id);

  void receive(const Command& command, uint32_t from, HostTime now);
  void receive(const CommandResult& result);

  // For the root: the oldest that has no result.
  Entry* next();
  // `source` is the member that this one takes its time from, if any.
  void turn(const Contact* source, Contacts& contacts, HostTime now);

 private:
  Entry* find(uint64_t id);

  std::list<Entry> entries_;
};

}  // namespace shardclock::cluster
