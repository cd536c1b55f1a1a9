#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "engine/os/random.h"
#include "engine/text/times.h"
#include "engine/text/units.h"
#include "tools/shardclock/clock_readings.h"
#include "tools/shardclock/daemon_command.h"
#include "tools/shardclock/run_dir_option.h"

namespace shardclock {
namespace {

using Action = ClockRequest::Action;

// Even a lone host takes a moment to store and publish a change, and one that it hears of late makes the clock hold.
constexpr Nanos kLeastLead = 250 * kMillisecond;

struct Form {
  std::string_view verb;
  Action action;
  std::string_view operands;
  size_t words;
};
constexpr Form kForms[] = {{"create", Action::create, "NAME", 2}, {"pause", Action::pause, "NAME", 2},
                           {"resume", Action::resume, "NAME", 2}, {"rate", Action::rate, "NAME RATIO", 3},
                           {"cancel", Action::cancel, "NAME", 2}, {"remove", Action::remove, "NAME", 2}};

class ClockCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positional(
        "ACTION", "create NAME, pause NAME, resume NAME, rate NAME RATIO, cancel NAME, remove NAME, or list",
        [this](const std::string& word) { words_.push_back(word); }, true);
    arguments.option("--in", "DURATION", "Take effect this much later (2s; a new clock starts at once)",
                     [this](const std::string& text) { in_ = parse_duration(text); });
    arguments.option("--at", "SHARD_TIME", "Take effect at this shard time",
                     [this](const std::string& text) { at_ = parse_shard_time(text); });
    arguments.option("--downtime", "count|skip", "Whether a new clock runs on while the shard is down (count)",
                     [this](const std::string& text) { downtime_ = parse_clock_downtime(text); });
    declare_run_dir(arguments, run_dir_);
    arguments.flag("--json", "Print JSON", json_);
    arguments.footer("A rate is from 0 to 1000, such as 10, 0.1 or 1/3. Example: shardclock clock pause world --in 5m");
  }

  int run() override {
    if (words_[0] != "list") return send(request());
    if (words_.size() > 1 || in_ || at_ || downtime_) {
      throw std::invalid_argument("`clock list` takes only --run-dir and --json");
    }
    list();
    return 0;
  }

 private:
  ClockRequest request() const {
    const Form* form = std::ranges::find(kForms, words_[0], &Form::verb);
    if (form == std::end(kForms)) {
      throw std::invalid_argument(
          fmt::format("{:?} is not one of create, pause, resume, rate, cancel, remove and list", words_[0]));
    }
    if (words_.size() != form->words) {
      throw std::invalid_argument(fmt::format("usage: shardclock clock {} {}", form->verb, form->operands));
    }
    if (downtime_ && form->action != Action::create) {
      throw std::invalid_argument("--downtime is chosen when a clock is created");
    }
    ClockRequest request{.action = form->action,
                         .name = parse_clock_name(words_[1]),
                         .at = at_,
                         .in = in_,
                         .rate = form->action == Action::rate ? parse_game_rate(words_[2]) : GameRate{},
                         .downtime = downtime_.value_or(ClockDowntime::count),
                         .id = form->action == Action::create ? random_word() : 0};
    request.check();
    if (request.is_relative() && request.in) request.in = std::max(*request.in, kLeastLead);
    return request;
  }

  int send(const ClockRequest& request) const {
    if (json_) throw std::invalid_argument("--json is for `clock list`");
    const uint64_t id =
        run_in_daemon(run_dir_, {.kind = cluster::Command::Kind::change_clock, .clock_request = request.encode()});
    if (request.is_relative()) report_result_seen(run_dir_, id);
    return 0;
  }

  void list() const {
    const std::vector<ClockStatus> clocks = read_named_clocks(run_dir_);
    if (json_) {
      auto array = nlohmann::ordered_json::array();
      for (const ClockStatus& clock : clocks) add_clock_fields(array.emplace_back(), clock);
      fmt::print("{}\n", array.dump());
      return;
    }
    if (clocks.empty()) fmt::print("This host has no named clocks. `shardclock clock create NAME` makes one.\n");
    size_t width = 0;
    for (const ClockStatus& clock : clocks) width = std::max(width, clock.entry.name().size());
    for (const ClockStatus& clock : clocks) {
      fmt::print("{:<{}}  downtime {:<5}  {}\n", clock.entry.name(), width, name(clock.entry.downtime()),
                 describe_clock(clock));
    }
  }

  std::vector<std::string> words_;
  std::optional<Nanos> in_;
  std::optional<ShardTime> at_;
  std::optional<ClockDowntime> downtime_;
  Path run_dir_;
  bool json_ = false;
};

const bool kRegistered = register_command<ClockCommand>("clock", "List, create, pause or change the named game clocks");

}  // namespace
}  // namespace shardclock
