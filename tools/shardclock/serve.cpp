#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <csignal>

#include "engine/keys/key_file.h"
#include "net/log/log.h"
#include "net/server/server.h"
#include "tools/shardclock/serve_options.h"
#include "tools/shardclock/service_manager.h"

namespace shardclock {
namespace {

// Blocked before any thread starts, so that only the main one takes them.
sigset_t block_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  return signals;
}

std::string describe(const Policy& policy) {
  const Nanos interval = policy.limit.interval;
  return fmt::format("rate limit {}; {}{}", interval == 0 ? "off" : fmt::format("{}/s", kSecond / interval),
                     describe(policy.keys), policy.require_token ? "; sessions required" : "");
}

ServeSettings load_settings(const Choices& choices) {
  ServeSettings settings = settings_from(choices);
  if (open_to_others(settings.key_file)) {
    spdlog::warn("the key file {} is open to every user; close it with chmod o=", settings.key_file.string());
  }
  return settings;
}

class Serve final : public Command {
 public:
  void declare(Arguments& arguments) override {
    flags_.declare(arguments);
    arguments.flag("--check", "Check the options, the configuration and the key file, and start nothing", check_);
    arguments.footer("SIGHUP reloads the keys, --rate-limit and --require-token. SIGTERM and SIGINT stop it.");
  }

  int run() override {
    const sigset_t signals = block_signals();
    start_log();
    const Choices running = flags_.choices();
    const ServeSettings settings = load_settings(running);
    if (check_) {
      fmt::print("The configuration is valid: {}.\n", describe(settings.policy));
      return 0;
    }

    Server server(settings);
    spdlog::info("{}", describe(settings.policy));
    notify_service_manager("READY=1\nSTATUS=" + describe(settings.policy));
    for (int signal = 0; sigwait(&signals, &signal) == 0 && signal == SIGHUP;) {
      notify_reloading();
      notify_service_manager("READY=1\nSTATUS=" + reload(server, running));
    }
    notify_service_manager("STOPPING=1");
    spdlog::info("stopping; readers keep the time, in holdover");
    return 0;
  }

 private:
  // Returns a line for `systemctl status`.
  std::string reload(Server& server, const Choices& running) const {
    try {
      const Choices wanted = flags_.choices();
      const Policy policy = load_settings(wanted).policy;
      const bool is_member = running.contains("follow") || running.contains("etcd");
      if (is_member && policy.keys.empty()) throw std::runtime_error("a running member cannot do without its key file");
      server.set_policy(policy);
      if (const std::vector<std::string> names = needing_restart(running, wanted); !names.empty()) {
        spdlog::warn("a restart is needed to change {}", fmt::join(names, ", "));
      }
      spdlog::info("reloaded: {}", describe(policy));
      return describe(policy);
    } catch (const std::exception& error) {
      spdlog::error("not reloaded, so the old settings stay in force: {}", error.what());
      return "the last reload failed, and the old settings are in force; see the log";
    }
  }

  ServeFlags flags_;
  bool check_ = false;
};

const bool kRegistered = register_command<Serve>("serve", "Keep the timeline, publish it, and answer pings");

}  // namespace
}  // namespace shardclock
