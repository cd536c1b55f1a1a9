#include <nlohmann/json.hpp>

#include <csignal>
#include <fstream>

#include "engine/sdk/session_text.h"
#include "net/client/udp_client.h"
#include "tools/shardclock/client_options.h"

namespace shardclock {
namespace {

// How long the last request may go unanswered, once others have been answered.
constexpr Nanos kLastReplyWait = 2 * kSecond;

volatile std::sig_atomic_t interrupted = 0;

class Ping final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positional(
        "SERVER", "HOST:PORT or [IPV6]:PORT; the port defaults to 12300. Several are put to a vote",
        [this](const std::string& text) { servers_.push_back(text); }, true);
    arguments.option("--count", "N", "Stop after N requests to each server (default: at Ctrl-C)",
                     [this](const std::string& text) { count_ = parse_integer(text, 1, INT32_MAX); });
    arguments.option("--interval", "TIME", "Between requests (default: 0.5s for five replies, then 3s)",
                     [this](const std::string& text) {
                       config_.interval_ns = config_.burst_interval_ns =
                           parse_duration_within(text, kMillisecond, kHour);
                     });
    declare_filter(arguments, filter_);
    arguments.option("--session", "TEXT", "Sign requests with a session from `shardclock token`, and check replies",
                     [this](const std::string& text) {
                       session_ = parse_session(text);
                       if (!session_) throw std::invalid_argument("that is not a session from `shardclock token`");
                     });
    arguments.option("--log", "FILE", "Write the exchanges as CSV, for `shardclock replay`",
                     [this](const std::string& text) { log_path_ = text; });
    arguments.flag("--json", "Print a JSON object for each reply", json_);
    arguments.footer(
        "Fails if no request is answered within 10 s.\nExample: shardclock ping localhost:12300 --count 5");
  }

  int run() override {
    if (log_path_ && servers_.size() > 1) throw std::invalid_argument("--log takes the exchanges of one server alone");
    config_.filter = static_cast<uint32_t>(filter_);
    udp_.emplace(servers_, config_);
    udp_->wait_for_every_name();  // Or a slow one's first requests would count as lost.
    if (session_) client().set_session(*session_);
    if (log_path_) {
      log_.open(*log_path_);
      log("t1,t2,t3,t4\n");
    }
    for (const int number : {SIGINT, SIGTERM}) std::signal(number, [](int) { interrupted = 1; });

    exchange_until_done();
    if (accepted() == 0) throw std::runtime_error(why_unanswered());
    if (!json_) print_summary();
    if (client().clock().disputed()) throw std::runtime_error("the servers disagree, and none has a majority");
    if (client().servers_disagree()) throw std::runtime_error("the servers disagree: one address gives two timelines");
    return 0;
  }

 private:
  shardclock_client& client() { return udp_->client(); }
  uint64_t accepted() { return client().count(sync::Outcome::accepted); }

  void exchange_until_done() {
    const HostTime started = udp::local_now();
    const uint64_t requests = count_ * servers_.size();
    HostTime last_sent = started;
    for (uint64_t sent = 0; interrupted == 0;) {
      while (sent < requests && udp_->send_next()) {
        ++sent;
        last_sent = udp::local_now();
      }
      const std::optional<sync::Receipt> receipt = udp_->receive_next();
      if (receipt && receipt->outcome == sync::Outcome::accepted) report(*receipt);
      if (accepted() + client().count(sync::Outcome::server_unsynced) >= requests) return;

      HostTime deadline = started + sync::kMaxRoundTrip;
      if (accepted() > 0) deadline = sent < requests ? HostTime(kTimeRange) : last_sent + kLastReplyWait;
      if (udp::local_now() >= deadline) return;
      if (!receipt) udp_->wait_until(sent < requests ? std::min(deadline, client().next_poll()) : deadline);
    }
  }

  void report(const sync::Receipt& receipt) {
    const sync::Exchange& exchange = receipt.exchange;
    if (log_path_) log(fmt::format("{},{},{},{}\n", exchange.t1.ns, exchange.t2.ns, exchange.t3.ns, exchange.t4.ns));
    const HostTime now = udp::local_now();
    shardclock_client_reading reading;
    shardclock_client_read(&client(), now.ns, &reading);
    fmt::print("{}\n", json_ ? json_line(receipt, now, reading) : text_line(receipt, now, reading));
    steps_seen_ = reading.steps;
    if (std::fflush(stdout) != 0) throw std::system_error(errno, std::generic_category(), "cannot write the output");
  }

  std::string json_line(const sync::Receipt& receipt, HostTime now, const shardclock_client_reading& reading) {
    const ClockFacts& facts = client().server(receipt.server).facts;
    const auto timed = [&](int64_t value) {
      return reading.state == SHARDCLOCK_UNSYNCED ? nlohmann::ordered_json() : nlohmann::ordered_json(value);
    };
    return nlohmann::ordered_json{
        {"server", servers_[receipt.server]},
        {"timeline", format_timeline(facts.timeline)},
        {"shard_ns", timed(reading.shard_ns)},
        {"earliest_ns", timed(reading.earliest_ns)},
        {"latest_ns", timed(reading.latest_ns)},
        {"utc_ns", timed(reading.utc_ns)},
        {"tick", timed(reading.tick)},
        {"local_ns", now.ns},
        {"offset_ns", timed(offset_of(reading, now))},
        {"drift_ppm", reading.drift_ppm},
        {"rtt_ns", std::max<Nanos>(0, receipt.exchange.rtt())},
        {"median_rtt_ns", client().clock().tracker(receipt.server).median_rtt()},
        {"state", name(static_cast<State>(reading.state))},
        {"standing", name(client().clock().ballot(receipt.server).standing)},
        {"steps", reading.steps},
        {"bad_clock_rate", (reading.flags & SHARDCLOCK_BAD_CLOCK_RATE) != 0},
        {"server_error_ns", facts.error},
        {"stratum", facts.stratum},
        {"root", facts.root},
        {"term", facts.term},
    }
        .dump();
  }

  std::string text_line(const sync::Receipt& receipt, HostTime now, const shardclock_client_reading& reading) {
    const std::string start = servers_.size() > 1 ? servers_[receipt.server] + "  " : "";
    const std::string rtt = format_duration(std::max<Nanos>(0, receipt.exchange.rtt()));
    if (reading.state == SHARDCLOCK_UNSYNCED) return fmt::format("{}no majority yet  rtt {}", start, rtt);
    const Nanos bound = std::max(reading.shard_ns - reading.earliest_ns, reading.latest_ns - reading.shard_ns);
    std::string line = fmt::format("{}{} ±{:<8} offset {:+.6f} s  drift {:+6.1f} ppm  rtt {}", start,
                                   format_time(ShardTime(reading.shard_ns)), format_duration(bound),
                                   static_cast<double>(offset_of(reading, now)) / kSecond, reading.drift_ppm, rtt);
    const sync::VoteResult standing = client().clock().ballot(receipt.server).standing;
    if (standing != sync::VoteResult::agreed) line += fmt::format("  {}", name(standing));
    if (reading.state == SHARDCLOCK_HOLDOVER) line += "  holdover";
    if ((reading.flags & SHARDCLOCK_BAD_CLOCK_RATE) != 0) line += "  bad clock rate";
    if ((reading.flags & SHARDCLOCK_SERVERS_DISAGREE) != 0) line += "  servers disagree";
    if (reading.steps != steps_seen_) {
      line +=
          fmt::format("  stepped {} ({})", format_duration(reading.step_ns), sync::kStepCauseNames[reading.step_cause]);
    }
    return line;
  }

  static Nanos offset_of(const shardclock_client_reading& reading, HostTime now) {
    return reading.state == SHARDCLOCK_UNSYNCED ? 0 : reading.shard_ns - now.ns;
  }

  void print_summary() {
    for (size_t index = 0; index < servers_.size(); ++index) {
      const sync::Client::Server& server = client().server(index);
      const sync::Ballot& ballot = client().clock().ballot(index);
      fmt::print("{}: {} of {} answered", servers_[index], format_count(server.accepted),
                 format_count(server.poller.sent()));
      if (server.accepted > 0) {
        fmt::print(", median rtt {}, timeline {}, stratum {}",
                   format_duration(client().clock().tracker(index).median_rtt()),
                   format_timeline(server.facts.timeline), server.facts.stratum);
      }
      if (ballot.standing > sync::VoteResult::agreed) fmt::print(", voted out: {}", name(ballot.standing));
      if (ballot.standing > sync::VoteResult::agreed && ballot.distance != 0) {
        fmt::print(" by {}", format_duration(std::abs(ballot.distance)));
      }
      if (const std::string failure = udp_->failure(index); !failure.empty()) fmt::print(", {}", failure);
      fmt::print("\n");
    }
    if (!rejections().empty()) fmt::print("rejected: {}\n", rejections());
  }

  std::string rejections() {
    std::vector<std::string> counts;
    for (size_t outcome = 1; outcome < sync::kOutcomeNames.size(); ++outcome) {
      const uint64_t count = client().count(static_cast<sync::Outcome>(outcome));
      if (count > 0) counts.push_back(fmt::format("{} {}", format_count(count), sync::kOutcomeNames[outcome]));
    }
    return fmt::format("{}", fmt::join(counts, ", "));
  }

  std::string why_unanswered() {
    const std::string servers = fmt::format("{}", fmt::join(servers_, ", "));
    if (!rejections().empty()) return fmt::format("every reply from {} was rejected: {}", servers, rejections());
    for (size_t index = 0; index < servers_.size(); ++index) {
      if (std::string failure = udp_->failure(index); !failure.empty()) return failure;
    }
    if (interrupted != 0) return fmt::format("no reply from {}", servers);
    return fmt::format("no reply from {} within 10 s: no server is there, UDP is blocked, or it {}", servers,
                       session_ ? "refuses this session" : "requires a --session");
  }

  void log(const std::string& line) {
    if (!(log_ << line << std::flush))
      throw std::system_error(errno, std::generic_category(), "cannot write " + *log_path_);
  }

  std::vector<std::string> servers_;
  uint64_t count_ = UINT64_MAX / sync::kMaxServers;
  shardclock_client_config config_{};
  sync::FilterKind filter_ = sync::FilterKind::envelope;
  std::optional<Session> session_;
  std::optional<std::string> log_path_;
  bool json_ = false;

  std::optional<UdpClient> udp_;
  std::ofstream log_;
  uint32_t steps_seen_ = 0;
};

const bool kRegistered =
    register_command<Ping>("ping", "Sync to a server, and show offset, drift, bound and round trip");

}  // namespace
}  // namespace shardclock
