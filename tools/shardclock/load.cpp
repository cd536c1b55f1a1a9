#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include <csignal>

#include "engine/keys/key_file.h"
#include "engine/text/units.h"
#include "engine/wire/native.h"
#include "net/load/generator.h"
#include "tools/shardclock/command.h"

namespace shardclock {
namespace {

constexpr std::pair<const char*, double> kPercentiles[] = {
    {"p50", 0.5}, {"p90", 0.9}, {"p99", 0.99}, {"p999", 0.999}, {"max", 1}};

volatile std::sig_atomic_t stop_requested = 0;

uint64_t per_second(uint64_t count, Nanos elapsed) {
  return std::llround(static_cast<double>(count) * kSecond / static_cast<double>(elapsed));
}

double loss(const LoadTally& tally) {
  return static_cast<double>(tally.lost()) / static_cast<double>(std::max<uint64_t>(tally.sent, 1));
}

void print_json(const LoadReport& report) {
  using Json = nlohmann::ordered_json;
  const LoadTally& tally = report.tally;
  const auto percentiles = [&](const Latencies& latencies) {
    Json json;
    for (const auto& [label, share] : kPercentiles) json[label] = latencies.percentile(share);
    return tally.answered > 0 ? json : Json();
  };
  Json rejected;
  for (size_t flaw = 0; flaw < kFlawNames.size(); ++flaw) rejected[kFlawNames[flaw]] = tally.flawed[flaw];
  const Json json = {{"sent", tally.sent},
                     {"answered", tally.answered},
                     {"lost", tally.lost()},
                     {"loss", loss(tally)},
                     {"unsent", report.unsent},
                     {"dropped_here", report.dropped_here},
                     {"duration_ns", report.elapsed},
                     {"sent_per_second", per_second(tally.sent, report.elapsed)},
                     {"answered_per_second", per_second(tally.answered, report.elapsed)},
                     {"rejected", rejected},
                     {"round_trip_ns", percentiles(tally.round_trip)},
                     {"in_server_ns", percentiles(tally.in_server)},
                     {"outside_ns", percentiles(tally.outside)}};
  fmt::print("{}\n", json.dump());
}

void print_text(const LoadReport& report) {
  const LoadTally& tally = report.tally;
  const auto row = [](const char* label, uint64_t count, const std::string& note) {
    fmt::print("{:<14}{:>13}  {}\n", label, format_count(count), note);
  };
  row("sent", tally.sent,
      format_count(per_second(tally.sent, report.elapsed)) + "/s for " + format_duration(report.elapsed));
  row("answered", tally.answered, format_count(per_second(tally.answered, report.elapsed)) + "/s");
  row("lost", tally.lost(), fmt::format("{:.3f}%", 100 * loss(tally)));
  if (report.dropped_here > 0) row("dropped here", report.dropped_here, "by this host's full buffers or queues");
  if (report.unsent > 0) row("unsent", report.unsent, "this host could not keep up with the rate");
  for (size_t flaw = 0; flaw < kFlawNames.size(); ++flaw) {
    if (tally.flawed[flaw] > 0) row(kFlawNames[flaw], tally.flawed[flaw], "replies rejected");
  }
  if (tally.answered == 0) return;
  fmt::print("\n{:<16}{:>11}{:>11}{:>11}{:>11}{:>11}\n", "", "p50", "p90", "p99", "p99.9", "max");
  for (const auto& [label, latencies] : {std::pair{"round trip", &tally.round_trip},
                                         {"in the server", &tally.in_server},
                                         {"outside it", &tally.outside}}) {
    fmt::print("{:<16}", label);
    for (const auto& percentile : kPercentiles) {
      fmt::print("{:>11}", format_duration(latencies->percentile(percentile.second)));
    }
    fmt::print("\n");
  }
}

// One line on standard error each second, which a terminal shows in place.
class Progress {
 public:
  explicit Progress(Nanos duration) : duration_(duration) {}

  void update(const LoadTally& tally, Nanos elapsed) {
    if (elapsed / kSecond == shown_at_ / kSecond) return;
    fmt::print(stderr, "{} s of {}: sent {}/s, answered {}/s{}", elapsed / kSecond, format_duration(duration_),
               format_count(per_second(tally.sent - sent_, elapsed - shown_at_)),
               format_count(per_second(tally.answered - answered_, elapsed - shown_at_)),
               terminal_ ? "\033[K\r" : "\n");
    shown_at_ = elapsed;
    sent_ = tally.sent;
    answered_ = tally.answered;
  }

  void clear() const {
    if (terminal_) fmt::print(stderr, "\r\033[K");
  }

 private:
  Nanos duration_;
  bool terminal_ = isatty(STDERR_FILENO) != 0;
  Nanos shown_at_ = 0;
  uint64_t sent_ = 0, answered_ = 0;
};

class Load final : public Command {
 public:
  void declare(Arguments& arguments) override {
    using Text = const std::string&;
    arguments.positional("SERVER", "HOST:PORT of the server, which should be your own",
                         [this](Text text) { plan_.server = Address::parse(text, native::kDefaultPort); });
    arguments.option("--rate", "N", "Requests a second from all clients together (default 1000)",
                     [this](Text text) { plan_.rate = parse_integer(text, 1, LoadPlan::kMaxRate); });
    arguments.option("--clients", "N", "Clients to simulate, over up to 256 source ports (default 1000)",
                     [this](Text text) { plan_.crowd.clients = parse_integer(text, 1, LoadPlan::kMaxClients); });
    arguments.option("--duration", "TIME", "How long to send, up to 1d (default 10s)", [this](Text text) {
      plan_.duration = parse_duration(text, kMillisecond);
      if (plan_.duration > LoadPlan::kMaxDuration) throw std::invalid_argument(text + " is longer than 1d");
    });
    arguments.option("--key-file", "FILE",
                     "Sign requests, with a session for each client, minted from the server's keys",
                     [this](Text text) { key_file_ = text; });
    arguments.flag("--ntp", "Send NTP requests instead of native ones", plan_.crowd.ntp);
    arguments.flag("--no-offload",
                   "Never hand the kernel several requests as one packet, as it does above 100000 a second",
                   plan_.no_offload);
    arguments.flag("--json", "Print the report as JSON, and no progress", json_);
    arguments.footer(
        "Requests leave on schedule whatever the server does. One without a sound reply within 1 s is lost.\n"
        "All clients share this host's address: from another host, raise the server's --rate-limit.\n"
        "It fails if nothing is answered or any reply is wrong. Ctrl-C ends it early, with the report.\n\n"
        "Example: shardclock load 127.0.0.1:12300 --rate 100000 --duration 5s");
  }

  int run() override {
    if (plan_.server.port() == 0) throw std::invalid_argument("port 0 is no server's port");
    if (key_file_) {
      if (plan_.crowd.ntp) throw std::invalid_argument("NTP requests cannot be signed: drop --ntp or --key-file");
      plan_.crowd.key = read_key_file(*key_file_).keys[0].issuer(Signer::player);
    }
    for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { stop_requested = 1; });
    Progress progress(plan_.duration);
    const LoadReport report = run_load(plan_, [&](const LoadTally& tally, Nanos elapsed) {
      if (!json_) progress.update(tally, elapsed);
      return stop_requested == 0;
    });
    if (!json_) progress.clear();
    (json_ ? print_json : print_text)(report);
    std::fflush(stdout);
    check(report);
    return 0;
  }

 private:
  void check(const LoadReport& report) const {
    const LoadTally& tally = report.tally;
    const std::string server = plan_.server.text();
    if (tally.wrong() > 0) {
      throw std::runtime_error(fmt::format("{} replies from {} were wrong", format_count(tally.wrong()), server));
    }
    if (tally.answered > 0) return;
    if (tally.count(Flaw::unsynced) > 0) throw std::runtime_error(server + " is unsynced, and hands out no time");
    const std::string cause = report.network_error != 0 ? std::generic_category().message(report.network_error)
                                                        : "if it is running, `shardclock stats` there says why";
    throw std::runtime_error("no answer from " + server + ": " + cause);
  }

  LoadPlan plan_;
  std::optional<Path> key_file_;
  bool json_ = false;
};

const bool kRegistered =
    register_command<Load>("load", "Send a server many clients' requests; report loss and latency");

}  // namespace
}  // namespace shardclock
