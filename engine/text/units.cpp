#include "engine/text/units.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <optional>
#include <stdexcept>

#include "engine/text/trim.h"
#include "engine/text/whole_number.h"

namespace shardclock {
namespace {

struct Unit {
  std::string_view name;
  Nanos length;
};
// Largest first. Of two names for a unit, the first is the one that is printed.
constexpr Unit kUnits[] = {{"d", kDay},          {"h", kHour},         {"min", 60 * kSecond},
                           {"m", 60 * kSecond},  {"s", kSecond},       {"ms", kMillisecond},
                           {"µs", kMicrosecond}, {"us", kMicrosecond}, {"ns", 1}};

std::optional<int64_t> to_integer(std::string_view text, int64_t least, int64_t most) {
  const auto value = whole_number<int64_t>(trim(text));
  return value && *value >= least && *value <= most ? value : std::nullopt;
}

[[noreturn]] void refuse(std::string_view text, std::string_view wanted) {
  throw std::invalid_argument(fmt::format("{:?} is not {}", text, wanted));
}

}  // namespace

Nanos parse_duration(std::string_view text, Nanos least) {
  text = trim(text);
  double count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  const std::string_view suffix = trim({end, text.end()});
  const auto* unit = std::find_if(std::begin(kUnits), std::end(kUnits), [&](Unit u) { return u.name == suffix; });
  if (error != std::errc() || (unit == std::end(kUnits) && (count != 0 || !suffix.empty()))) {
    refuse(text, "a duration: give a number and a unit, such as 250ms, 10s, 5m, 2h or 30d");
  }
  const double length = count == 0 ? 0 : count * static_cast<double>(unit->length);
  if (!(std::abs(length) <= static_cast<double>(36'500 * kDay))) refuse(text, "a duration of at most 100 years");
  if (std::llround(length) < least) refuse(text, "a duration of at least " + format_duration(least));
  return std::llround(length);
}

int64_t parse_integer(std::string_view text, int64_t least, int64_t most) {
  if (const auto value = to_integer(text, least, most)) return *value;
  refuse(text, fmt::format("a whole number from {} to {}", least, most));
}

TickRate parse_tick_rate(std::string_view text) {
  const size_t slash = text.find('/');
  const auto ticks = to_integer(text.substr(0, slash), 1, TickRate::kMaxTerm);
  const auto seconds = to_integer(slash == text.npos ? "1" : text.substr(slash + 1), 1, TickRate::kMaxTerm);
  if (!ticks || !seconds) refuse(text, "a tick rate: give whole numbers up to 1000000, such as 60 or 30000/1001");
  const int64_t common = std::gcd(*ticks, *seconds);
  return {static_cast<uint32_t>(*ticks / common), static_cast<uint32_t>(*seconds / common)};
}

std::vector<int> parse_core_list(std::string_view text) {
  std::vector<int> cores;
  for (size_t from = 0; from <= text.size();) {
    const std::string_view item = text.substr(from, text.find(',', from) - from);
    const size_t dash = item.find('-');
    const auto first = to_integer(item.substr(0, dash), 0, CPU_SETSIZE - 1);
    const auto last = dash == item.npos ? first : to_integer(item.substr(dash + 1), 0, CPU_SETSIZE - 1);
    if (!first || !last || *last < *first) {
      refuse(text, fmt::format("a list of cores from 0 to {}, such as 0,2-5", CPU_SETSIZE - 1));
    }
    for (auto core = static_cast<int>(*first); core <= *last; ++core) {
      if (std::count(cores.begin(), cores.end(), core) != 0) refuse(text, "a list that names each core once");
      cores.push_back(core);
    }
    from += item.size() + 1;
  }
  return cores;
}

std::string format_duration(Nanos length) {
  for (const Unit& unit : kUnits) {
    const double count = static_cast<double>(length) / static_cast<double>(unit.length), size = std::abs(count);
    if (size < 1 || unit.length == 1) continue;
    return fmt::format("{:.{}f} {}", count, size < 9.995 ? 2 : size < 99.95 ? 1 : 0, unit.name);
  }
  return fmt::format("{} ns", length);
}

std::string format_time(ShardTime time) {
  const int64_t seconds = std::abs(time.ns / kSecond);
  return fmt::format("{}{}d {:02}:{:02}:{:02}.{:06}", time.ns < 0 ? "-" : "", seconds / 86'400, seconds / 3600 % 24,
                     seconds / 60 % 60, seconds % 60, std::abs(time.ns % kSecond) / kMicrosecond);
}

std::string format_time(WallTime time) {
  const bool borrow = time.ns % kSecond < 0;
  return fmt::format("{:%FT%T}.{:06}Z", fmt::gmtime(std::time_t{time.ns / kSecond - (borrow ? 1 : 0)}),
                     (time.ns % kSecond + (borrow ? kSecond : 0)) / kMicrosecond);
}

std::string format_tick_rate(TickRate rate) {
  return rate.seconds == 1 ? fmt::to_string(rate.ticks) : fmt::format("{}/{}", rate.ticks, rate.seconds);
}

std::string format_timeline(uint64_t id) { return fmt::format("{:016x}", id); }

std::string format_count(uint64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

}  // namespace shardclock
