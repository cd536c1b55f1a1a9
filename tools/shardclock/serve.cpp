#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <csignal>

#include "engine/text/units.h"
#include "net/server/server.h"
#include "tools/shardclock/command.h"

namespace shardclock {
namespace {

class Serve final : public Command {
 public:
  void declare(Arguments& arguments) override {
    using Text = const std::string&;
    Settings& s = settings_;
    arguments.list("--listen", "ADDR:PORT", "Answer on this UDP address; may be repeated (127.0.0.1:12300)",
                   [&](Text text) { s.listen.push_back(Address::parse(text, native::kDefaultPort)); });
    arguments.option("--cores", "LIST", "Pin a reactor to each of these cores, as in 0,2-3 (the last four)",
                     [&](Text text) { s.cores = parse_core_list(text); });
    arguments.option("--state-dir", "DIR", "Where the timeline is stored", [&](Text text) { s.state_dir = text; });
    arguments.option("--run-dir", "DIR", "Where the clock is published", [&](Text text) { s.run_dir = text; });
    arguments.option("--io", "auto|uring|mmsg", "How packets are received (auto: io_uring if allowed)", [&](Text text) {
      if (text != "auto" && text != "uring" && text != "mmsg") throw std::invalid_argument("give auto, uring or mmsg");
      s.io = text == "auto" ? IoChoice::automatic : text == "uring" ? IoChoice::uring : IoChoice::mmsg;
    });
    arguments.option(
        "--rate-limit", "N|off", "Requests a second from one IPv4 address or IPv6 /64 (10000)", [&](Text text) {
          s.policy.limit =
              text == "off" ? RateLimit::off() : RateLimit::per_second(parse_integer(text, 1, RateLimit::kMax));
        });
    arguments.option("--tick-rate", "RATIO", "Ticks a second of a new timeline, as in 64 or 30000/1001 (60)",
                     [&](Text text) { s.resume.tick_rate = parse_tick_rate(text); });
    arguments.option("--downtime", "count|skip", "Whether time passes in the game across a reboot (count)",
                     [&](Text text) {
                       if (text != "count" && text != "skip") throw std::invalid_argument("give count or skip");
                       s.resume.downtime = text == "count" ? Downtime::count : Downtime::skip;
                     });
    arguments.option("--max-downtime", "DURATION", "Refuse to resume after a longer gap (30d)",
                     [&](Text text) { s.resume.max_downtime = parse_duration(text); });
    arguments.option("--jump-threshold", "DURATION",
                     "Report wall clock jumps above this; zero or less is the default (5s)",
                     [&](Text text) { s.keeper.jump_threshold = parse_duration(text, INT64_MIN); });
    arguments.option("--max-drift", "PPM", "How far apart bounds assume that crystals may run (200)",
                     [&](Text text) { s.keeper.max_drift = Rate::from_ppm(parse_integer(text, 1, 500)); });
  }

  int run() override {
    // Blocked before any thread starts, so that only this one takes them.
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    std::signal(SIGPIPE, SIG_IGN);
    spdlog::set_default_logger(spdlog::stderr_color_mt("shardclock"));
    spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %^%l%$ %v", spdlog::pattern_time_type::utc);

    const Server server(settings_);
    int signal = 0;
    sigwait(&signals, &signal);
    spdlog::info("stopping; readers keep the time, in holdover");
    return 0;
  }

 private:
  Settings settings_;
};

const bool kRegistered = register_command<Serve>("serve", "Keep the timeline, publish it, and answer pings");

}  // namespace
}  // namespace shardclock
