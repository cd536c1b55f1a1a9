#include <fmt/format.h>

#include "engine/keys/key_file.h"
#include "tools/shardclock/command.h"

namespace shardclock {
namespace {

class Keygen final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positional("FILE", "The key file to create, with mode 0600; it must not exist",
                         [this](const std::string& text) { path_ = text; });
    arguments.footer(
        "Copy the file to every shardclock host of the cluster, and give it to `serve` as --key-file.\n"
        "A login server needs only the token key, which `shardclock token --token-key` prints.");
  }

  int run() override {
    create_key_file(path_, {random_key(1)});
    fmt::print("Wrote key 1 to {}.\n", path_.string());
    return 0;
  }

 private:
  Path path_;
};

const bool kRegistered = register_command<Keygen>("keygen", "Make a cluster key");

}  // namespace
}  // namespace shardclock
