#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "engine/shm/clock_segment.h"
#include "engine/text/units.h"
#include "tools/shardclock/run_dir_option.h"

namespace shardclock {
namespace {

void print_json(const Reading& now, WallTime created) {
  using Json = nlohmann::ordered_json;
  const auto known = [&](int64_t value) { return now.has_time() ? Json(value) : Json(); };
  const Json json = {{"timeline", now.facts.timeline != 0 ? Json(format_timeline(now.facts.timeline)) : Json()},
                     {"shard_ns", known(now.time.ns)},
                     {"earliest_ns", known(now.earliest().ns)},
                     {"latest_ns", known(now.latest().ns)},
                     {"utc_ns", known(now.wall().ns)},
                     {"tick", known(now.facts.tick_rate.tick_at(now.time))},
                     {"state", name(now.facts.state)},
                     {"tick_rate", format_tick_rate(now.facts.tick_rate)},
                     {"durable_until_ns", known(now.durable_until.ns)},
                     {"created_utc_ns", known(created.ns)}};
  fmt::print("{}\n", json.dump());
}

void print_text(const Reading& now, WallTime created) {
  const Nanos spare = now.durable_until - now.time;
  fmt::print("timeline  {}, created {}\n", format_timeline(now.facts.timeline), format_time(created));
  fmt::print("state     {}\n", name(now.facts.state));
  fmt::print("time      {} ± {} ({} ns)\n", format_time(now.time), format_duration(now.facts.error), now.time.ns);
  fmt::print("tick      {} at {} Hz\n", now.facts.tick_rate.tick_at(now.time), format_tick_rate(now.facts.tick_rate));
  fmt::print("utc       {}\n", format_time(now.wall()));
  fmt::print("durable   {} {}\n", spare >= 0 ? "for the next" : "no: the mark was passed",
             spare >= 0 ? format_duration(spare) : format_duration(-spare) + " ago");
}

class Now final : public Command {
 public:
  void declare(Arguments& arguments) override {
    declare_run_dir(arguments, run_dir_);
    arguments.flag("--json", "Print one JSON object", json_);
    arguments.footer("Fails while the host is unsynced.");
  }

  int run() override {
    const OpenClock clock(run_dir_);
    const Reading now = clock.reader().read();
    const WallTime created = clock.reader().publication().created;
    if (json_) print_json(now, created);
    if (!now.has_time()) throw std::runtime_error("this host is unsynced, so it has no time; see the daemon's log");
    if (!json_) print_text(now, created);
    return 0;
  }

 private:
  Path run_dir_;
  bool json_ = false;
};

const bool kRegistered = register_command<Now>("now", "Read this host's clock from shared memory");

}  // namespace
}  // namespace shardclock
