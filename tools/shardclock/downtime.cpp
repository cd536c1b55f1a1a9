#include "tools/shardclock/daemon_command.h"
#include "tools/shardclock/run_dir_option.h"

namespace shardclock {
namespace {

class SettleDowntime final : public Command {
 public:
  void declare(Arguments& arguments) override {
    declare_action(arguments, "count: step shard time forward by the debt. skip: forget it",
                   {"count", cluster::Command::Kind::count_downtime}, {"skip", cluster::Command::Kind::skip_downtime},
                   kind_);
    declare_run_dir(arguments, run_dir_);
    arguments.footer("`shardclock stats` shows what is owed. Check the wall clock first: a step cannot be taken back.");
  }

  int run() override {
    run_in_daemon(run_dir_, {.kind = kind_});
    return 0;
  }

 private:
  cluster::Command::Kind kind_{};
  Path run_dir_;
};

const bool kRegistered = register_command<SettleDowntime>("downtime", "Count or skip the downtime that is owed");

}  // namespace
}  // namespace shardclock
