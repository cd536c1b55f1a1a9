#include <fmt/format.h>

#include "engine/keys/rotation.h"
#include "tools/shardclock/command.h"

namespace shardclock {
namespace {

struct Step {
  std::string_view name;
  void (*take)(ClusterKeys&);
  const char* afterwards;
};

constexpr Step kSteps[] = {
    {"add", add_key, "When all have reloaded, run `shardclock rotate promote`.\n"},
    {"promote", promote_key,
     "Give the login servers the new token key, from `shardclock token --token-key`.\n"
     "When the old key's last session has expired, run `shardclock rotate retire`.\n"},
    {"retire", retire_keys, "That ends the rotation.\n"},
};

class Rotate final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positional("STEP", "add, promote or retire", [this](const std::string& text) {
      step_ = std::find_if(std::begin(kSteps), std::end(kSteps), [&](const Step& step) { return step.name == text; });
      if (step_ == std::end(kSteps)) throw std::invalid_argument("give add, promote or retire, and then the file");
    });
    arguments.positional("FILE", "The key file", [this](const std::string& text) { path_ = text; });
    arguments.footer(
        "Take the steps in turn on one copy of the file. After each, copy it to every host and reload them.\n"
        "  add      makes a new key, which is accepted but does not sign yet\n"
        "  promote  lets the new key sign; the old one is still accepted\n"
        "  retire   removes the old key, which ends its sessions");
  }

  int run() override {
    ClusterKeys keys = read_cluster_keys(path_);
    step_->take(keys);
    replace_key_file(path_, keys);
    fmt::print("In {}, {}.\nCopy it to every host, and send each daemon SIGHUP.\n{}", path_.string(),
               describe(key_ring(keys)), step_->afterwards);
    return 0;
  }

 private:
  const Step* step_ = nullptr;
  Path path_;
};

const bool kRegistered = register_command<Rotate>("rotate", "Replace the cluster key in three steps, losing no ping");

}  // namespace
}  // namespace shardclock
