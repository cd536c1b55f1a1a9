#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <shardclock/reader.hpp>

#include "engine/game/stamp.h"
#include "engine/text/times.h"
#include "engine/text/units.h"
#include "tools/shardclock/run_dir_option.h"

namespace shardclock {
namespace {

// In the order of shardclock_match.
constexpr const char* kMatchNames[] = {"once", "repeated", "skipped"};

// Today's date in seconds, milliseconds or microseconds, when it is read as nanoseconds, falls in January 1970.
WallTime parse_utc(const std::string& text) {
  const WallTime utc = parse_wall_time(text);
  if (utc.ns < 365 * kDay) {
    throw std::invalid_argument(fmt::format(
        "{:?} is {}; a bare number is nanoseconds since 1970, so add nine zeros to seconds", text, format_time(utc)));
  }
  return utc;
}

void print_text(const shardclock_conversion& result, bool from_utc) {
  const std::string error = " ± " + format_duration(result.error_ns);
  fmt::print("time  {}{} ({} ns)\n", format_time(ShardTime(result.shard_ns)), from_utc ? error : "", result.shard_ns);
  fmt::print("utc   {}{} ({} ns)\n", format_time(WallTime(result.utc_ns)), from_utc ? "" : error, result.utc_ns);
  if (result.match == SHARDCLOCK_MATCH_REPEATED) {
    fmt::print("UTC was set back over that time; this is the last time that it occurred.\n");
  } else if (result.match == SHARDCLOCK_MATCH_SKIPPED) {
    fmt::print("{} stepped over that time; this is the moment of the step.\n", from_utc ? "UTC" : "Shard time");
  }
}

class When final : public Command {
 public:
  void declare(Arguments& arguments) override {
    // Without its dashes, an option is a positional that may be left out.
    const auto add_word = [this](const std::string& word) { shard_text_ += (shard_text_.empty() ? "" : " ") + word; };
    arguments.option("SHARD_TIME", "", "A shard time as `now` prints it, in nanoseconds, or as a stamp", add_word);
    arguments.option("TIME_OF_DAY", "", "The rest of a shard time that was not quoted", add_word);
    arguments.option("--utc", "TIME", "Convert this UTC, such as 2027-01-02T09:30:00Z, to shard time",
                     [this](const std::string& text) { utc_ = parse_utc(text); });
    declare_run_dir(arguments, run_dir_);
    arguments.flag("--json", "Print one JSON object", json_);
    arguments.footer("A past time converts by the UTC offset that it had, and a future one by today's.");
  }

  int run() override {
    if (utc_.has_value() != shard_text_.empty()) throw std::invalid_argument("give either a shard time or --utc TIME");
    const std::optional<Stamp> stamp = parse_stamp(shard_text_);
    const int64_t given = utc_ ? utc_->ns : stamp ? stamp->ns : parse_shard_time(shard_text_).ns;
    const reader clock(run_dir_.string());
    if (stamp) game_error::check(clock.check({stamp->id, stamp->ns}));
    shardclock_conversion result{};
    game_error::check((utc_ ? shardclock_utc_to_shard : shardclock_shard_to_utc)(clock.handle(), given, &result));
    if (json_) {
      const nlohmann::ordered_json json = {{"shard_ns", result.shard_ns},
                                           {"utc_ns", result.utc_ns},
                                           {"error_ns", result.error_ns},
                                           {"match", kMatchNames[result.match]}};
      fmt::print("{}\n", json.dump());
    } else {
      print_text(result, utc_.has_value());
    }
    return 0;
  }

 private:
  std::string shard_text_;
  std::optional<WallTime> utc_;
  Path run_dir_;
  bool json_ = false;
};

const bool kRegistered = register_command<When>("when", "Convert a shard time to UTC, or UTC to shard time");

}  // namespace
}  // namespace shardclock
