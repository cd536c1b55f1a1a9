#include "engine/text/units.h"
#include "tools/shardclock/daemon_command.h"
#include "tools/shardclock/run_dir_option.h"

namespace shardclock {
namespace {

using Kind = cluster::Command::Kind;

class Advance final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positional("DURATION", "How far, as in 90m or 7d",
                         [&](const std::string& text) { size_ = parse_duration(text); });
    declare_run_dir(arguments, run_dir_);
    arguments.footer("Only a timeline that was made with --staging can be advanced, and nothing moves it back.");
  }

  int run() override {
    report_result_seen(run_dir_, run_in_daemon(run_dir_, {.kind = Kind::advance, .amount = size_}));
    return 0;
  }

 private:
  Nanos size_ = 0;
  Path run_dir_;
};

const bool kRegistered = register_command<Advance>("advance", "Move a staging timeline and its UTC forward");

}  // namespace
}  // namespace shardclock
