// An operator's command, from the command socket to the root, and its result on the way back.
#pragma once

#include "engine/timeline/fields.h"

namespace shardclock::cluster {

struct Command {
  enum class Kind : uint8_t {
    count_downtime,
    skip_downtime,
    list_members,
    reset_members,
    change_clock,
    advance,
    reported,  // The operator has seen the result of the command whose id is `amount`.
  };

  uint64_t id = 0;  // Random. A root applies one id once, however often it is asked.
  Kind kind = Kind::list_members;
  int64_t amount = 0;
  std::vector<uint8_t> clock_request;

  bool changes_something() const { return kind != Kind::list_members && kind != Kind::reported; }
};

struct CommandResult {
  static constexpr size_t kMaxText = 1000;
  enum class Outcome : uint8_t {
    done,
    refused,
    no_majority,  // The root that says so has not applied it, and never will.
    unknown,
  };

  uint64_t id = 0;
  Outcome outcome = Outcome::unknown;
  std::string text;

  static CommandResult unknown(uint64_t id, const std::string& cause) {
    return {id, Outcome::unknown,
            "the outcome is unknown, and it is safe to repeat the command, which is not applied twice: " + cause};
  }
};

void fields(auto& io, Command& command) { io(command.id, command.kind, command.amount, command.clock_request); }
void fields(auto& io, CommandResult& result) { io(result.id, result.outcome, result.text); }

}  // namespace shardclock::cluster
