#include "tools/shardclock/daemon_command.h"
#include "tools/shardclock/run_dir_option.h"

namespace shardclock {
namespace {

class Members final : public Command {
 public:
  void declare(Arguments& arguments) override {
    declare_action(arguments, "list, or reset: drop every member that is not in touch",
                   {"list", cluster::Command::Kind::list_members}, {"reset", cluster::Command::Kind::reset_members},
                   kind_);
    declare_run_dir(arguments, run_dir_);
    arguments.footer(
        "Hosts join by themselves, and one that is silent for ten minutes is dropped. Reset only when half of them\n"
        "or more are gone for good: a change that only they had stored is lost.");
  }

  int run() override {
    run_in_daemon(run_dir_, {.kind = kind_});
    return 0;
  }

 private:
  cluster::Command::Kind kind_{};
  Path run_dir_;
};

const bool kRegistered = register_command<Members>("members", "List or reset the hosts of which a majority is counted");

}  // namespace
}  // namespace shardclock
