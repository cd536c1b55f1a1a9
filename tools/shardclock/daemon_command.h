// What the commands that go through the daemon's command socket share.
#pragma once

#include "engine/os/directories.h"
#include "engine/replication/command.h"
#include "tools/shardclock/command.h"

namespace shardclock {

struct ActionWord {
  const char* word;
  cluster::Command::Kind kind;
};

// Declares the argument ACTION, which is one of two words, and sets `chosen` to that word's kind.
void declare_action(Arguments& arguments, const std::string& help, ActionWord first, ActionWord second,
                    cluster::Command::Kind& chosen);

// Gives the command a fresh id, has the daemon carry it out, and prints what it says. Returns the id. Throws, with the
// cause and the remedy, unless it is on a majority's disks.
uint64_t run_in_daemon(const Path& run_dir, cluster::Command command);

// For a command that would do more if it were repeated. Until the cluster hears this, it takes the same words for a
// repeat.
void report_result_seen(const Path& run_dir, uint64_t command);

}  // namespace shardclock
