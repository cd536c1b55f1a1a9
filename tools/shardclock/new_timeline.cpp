#include <fmt/format.h>

#include "engine/shm/clock_segment.h"
#include "engine/timeline/resume.h"
#include "tools/shardclock/command.h"

namespace shardclock {
namespace {

// A command of its own, because an option of `serve` could be left in a unit file and reset the world at every start.
class Forget : public Command {
 public:
  Forget(const char* warning, const char* sequel) : warning_(warning), sequel_(sequel) {}

  void declare(Arguments& arguments) override {
    arguments.option("--state-dir", "DIR", "As given to serve", [&](const std::string& text) { state_dir_ = text; });
    arguments.option("--run-dir", "DIR", "As given to serve", [&](const std::string& text) { run_dir_ = text; });
    arguments.footer(warning_);
  }

  int run() override {
    // With one directory named, the default for the other may well belong to another shard.
    if (state_dir_.empty() != run_dir_.empty())
      throw std::invalid_argument("give both --state-dir and --run-dir, or neither");
    const OwnedDirectory state_dir(state_dir_.empty() ? default_state_dir() : state_dir_, "state");
    const OwnedDirectory run_dir(run_dir_.empty() ? default_run_dir() : run_dir_, "run");
    const std::shared_ptr<ClockSegment> segment = own_segment<ClockSegment>(run_dir);
    DirectoryDisk disk(state_dir);
    if (const std::optional<std::string> kept = retire_record(disk)) fmt::print("The old record is now {}.\n", *kept);
    segment->clock.store(without_timeline(segment->clock.load().value_or(Publication{})));
    fmt::print("{}\n", sequel_);
    return 0;
  }

 private:
  const char* warning_;
  const char* sequel_;
  Path state_dir_;
  Path run_dir_;
};

struct NewTimeline final : Forget {
  NewTimeline()
      : Forget(
            "Stop the daemon first. The old record is kept beside the new one. Every shard time that the game has\n"
            "stored loses its meaning.",
            "The next `shardclock serve` starts a new timeline, or joins its cluster's.") {}
};

// The same act on a member, whose cluster keeps the timeline.
struct Rejoin final : Forget {
  Rejoin()
      : Forget(
            "For a member that is ahead of its cluster, or on another timeline. Stop the daemon first, and the game\n"
            "servers that read it: this host's time may go back. The old record is kept.",
            "The next `shardclock serve` with --follow or --etcd takes the cluster's time as it is.") {}
};

const bool kRejoinRegistered = register_command<Rejoin>("rejoin", "Let a member's time go back to its cluster's");
const bool kRegistered = register_command<NewTimeline>("new-timeline", "Give up the stored timeline, on purpose");

}  // namespace
}  // namespace shardclock
