#include "tools/shardclock/daemon_command.h"

#include <fmt/format.h>

#include "engine/os/random.h"
#include "net/command/client.h"

namespace shardclock {

void declare_action(Arguments& arguments, const std::string& help, ActionWord first, ActionWord second,
                    cluster::Command::Kind& chosen) {
  arguments.positional("ACTION", help, [first, second, &chosen](const std::string& word) {
    if (word != first.word && word != second.word) {
      throw std::invalid_argument(fmt::format("{:?} is not {} or {}", word, first.word, second.word));
    }
    chosen = word == first.word ? first.kind : second.kind;
  });
}

uint64_t run_in_daemon(const Path& run_dir, cluster::Command command) {
  constexpr Nanos kTimeout = 20 * kSecond;  // The daemon gives up first, and can say more.
  command.id = random_word();
  FieldWriter request;
  request(command);
  std::string reply;
  try {
    reply = send_command(run_dir, request.bytes, kTimeout);
  } catch (const CommandOutcomeUnknown& error) {
    throw std::runtime_error(
        fmt::format("{}; it is safe to repeat the command, which is not applied twice", error.what()));
  }
  cluster::CommandResult result;
  FieldReader{reply}(result);
  if (result.outcome != cluster::CommandResult::Outcome::done) throw std::runtime_error(result.text);
  if (command.kind != cluster::Command::Kind::reported) fmt::print("{}\n", result.text);
  return command.id;
}

void report_result_seen(const Path& run_dir, uint64_t command) {
  std::fflush(stdout);
  try {
    run_in_daemon(run_dir, {.kind = cluster::Command::Kind::reported, .amount = static_cast<int64_t>(command)});
  } catch (const std::runtime_error&) {
    std::puts("The cluster may take the same command next time for a repeat of this one, and will say so.");
  }
}

}  // namespace shardclock
