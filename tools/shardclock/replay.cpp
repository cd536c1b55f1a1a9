#include "engine/sync/replay/replay.h"

#include <fmt/compile.h>

#include <fstream>
#include <utility>

#include "engine/text/units.h"
#include "tools/shardclock/client_options.h"

namespace shardclock {
namespace {

class Replay final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positional("FILE", "CSV with the columns t1,t2,t3,t4 in nanoseconds; - is standard input",
                         [this](const std::string& text) { path_ = text == "-" ? "/dev/stdin" : text; });
    arguments.option("--every", "TIME", "The step between rows (default: 250ms)",
                     [this](const std::string& text) { options_.every = parse_duration_within(text, 1, kDay); });
    declare_filter(arguments, options_.tracker.filter);
    arguments.option(
        "--resolution", "TIME", "The resolution of the log's local clock (default: 1us)",
        [this](const std::string& text) { options_.tracker.resolution = parse_duration_within(text, 1, kSecond); });
    arguments.option(
        "--max-drift", "PPM", "How far off that clock's rate may be (default: 200)", [this](const std::string& text) {
          options_.tracker.max_drift = Rate::from_ppm(parse_integer(text, 1, sync::TrackerOptions::kMostDriftPpm));
        });
    arguments.footer(
        "Prints local_ns,shard_ns,earliest_ns,latest_ns: what a client would have shown at each step.\n"
        "Example: shardclock ping localhost --count 20 --log link.csv && shardclock replay link.csv");
  }

  int run() override {
    std::ifstream log(path_, std::ios::binary);
    if (!log || (log.peek(), log.bad()))
      throw std::system_error(errno, std::generic_category(), "cannot read " + path_);
    try {
      report_ignored(
          sync::replay(log, options_, [this](HostTime local, const sync::Shown& shown) { print(local, shown); }));
    } catch (const std::invalid_argument& fault) {
      throw std::runtime_error(fmt::format("{}: {}", path_, fault.what()));
    }
    return 0;
  }

 private:
  void print(HostTime local, const sync::Shown& shown) {
    if (!std::exchange(started_, true)) fmt::print("local_ns,shard_ns,earliest_ns,latest_ns\n");
    std::array<char, 96> row;
    const char* end = fmt::format_to(row.data(), FMT_COMPILE("{},{},{},{}\n"), local.ns, shown.time.ns,
                                     shown.earliest.ns, shown.latest.ns);
    if (std::fwrite(row.data(), end - row.data(), 1, stdout) != 1) {
      throw std::system_error(errno, std::generic_category(), "cannot write the output");
    }
  }

  void report_ignored(const sync::ReplayCounts& counts) const {
    for (size_t outcome = 1; outcome < counts.size(); ++outcome) {
      const auto [rows, first_line] = counts[outcome];
      if (rows == 0) continue;
      fmt::print(stderr, "shardclock: {}: ignored {} {} as {}, from line {}\n", path_, format_count(rows),
                 rows == 1 ? "row" : "rows", sync::kOutcomeNames[outcome], first_line);
    }
  }

  std::string path_;
  sync::ReplayOptions options_;
  bool started_ = false;
};

const bool kRegistered = register_command<Replay>("replay", "Play a log from `ping --log` through a filter");

}  // namespace
}  // namespace shardclock
