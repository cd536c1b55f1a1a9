#include "engine/text/times.h"

#include <fmt/format.h>

#include <charconv>
#include <chrono>
#include <stdexcept>

namespace shardclock {
namespace {

constexpr Nanos kMinute = 60 * kSecond;

// Takes a text apart from left to right, and refuses it as not being `wanted`.
class Scanner {
 public:
  Scanner(std::string_view text, const char* wanted) : text_(text), rest_(text), wanted_(wanted) { spaces(); }

  void require(bool condition) const {
    if (!condition) throw std::invalid_argument(fmt::format("{:?} is not {}", text_, wanted_));
  }
  // Takes the next character if it is one of these.
  bool take(std::string_view choices) {
    const bool found = !rest_.empty() && choices.find(rest_[0]) != choices.npos;
    if (found) rest_.remove_prefix(1);
    return found;
  }
  void expect(std::string_view choices) { require(take(choices)); }
  void spaces() {
    while (take(" \t\r\n")) continue;
  }
  bool at_end() const { return rest_.find_first_not_of(" \t\r\n") == rest_.npos; }

  // Of exactly `digits` digits, or of any number if that is 0.
  int64_t number(int64_t most, size_t digits = 0) {
    uint64_t value = 0;
    const std::string_view field = rest_.substr(0, digits == 0 ? rest_.npos : digits);
    const auto [end, error] = std::from_chars(field.begin(), field.end(), value);
    const size_t length = end - field.begin();
    require(error == std::errc() && value <= static_cast<uint64_t>(most) && (digits == 0 || length == digits));
    rest_.remove_prefix(length);
    return static_cast<int64_t>(value);
  }

  Nanos time_of_day() {
    Nanos time = number(23) * kHour;
    expect(":");
    time += number(59, 2) * kMinute;
    if (!take(":")) return time;
    time += number(59, 2) * kSecond;
    if (!take(".,")) return time;
    Nanos place = kSecond;
    do {
      require((place /= 10) > 0);
      time += number(9, 1) * place;
    } while (!rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9');
    return time;
  }

  Nanos zone_offset() {
    spaces();
    if (take("Zz")) return 0;
    const bool west = take("-");
    if (!west) expect("+");
    Nanos offset = number(23, 2) * kHour;
    if (take(":") || !at_end()) offset += number(59, 2) * kMinute;
    return west ? -offset : offset;
  }

 private:
  std::string_view text_;
  std::string_view rest_;
  const char* wanted_;
};

}  // namespace

ShardTime parse_shard_time(std::string_view text) {
  Scanner in(text, "a shard time: give nanoseconds, or a time such as \"3d 04:05:06.5\"");
  const int64_t first = in.number(INT64_MAX);
  if (in.at_end()) return ShardTime(first);
  in.require(first < INT64_MAX / kDay);
  in.expect("d");
  in.spaces();
  const ShardTime time(first * kDay + (in.at_end() ? 0 : in.time_of_day()));
  in.require(in.at_end());
  return time;
}

WallTime parse_wall_time(std::string_view text) {
  constexpr int kFirstYear = 1970, kLastYear = 2261;  // 64 bits of nanoseconds end in 2262.
  Scanner in(text,
             "a time in UTC: give nanoseconds since 1970, or a date and time that ends in Z or an offset, such "
             "as 2027-01-02T09:30:00Z");
  const int64_t first = in.number(INT64_MAX);
  if (in.at_end()) return WallTime(first);
  in.require(first >= kFirstYear && first <= kLastYear);
  in.expect("-");
  const std::chrono::month month(in.number(12, 2));
  in.expect("-");
  const std::chrono::year_month_day date(std::chrono::year(static_cast<int>(first)), month,
                                         std::chrono::day(in.number(31, 2)));
  in.require(date.ok());
  in.expect("Tt ");
  const WallTime local(std::chrono::sys_days(date).time_since_epoch().count() * kDay + in.time_of_day());
  const WallTime utc = local - in.zone_offset();
  in.require(in.at_end());
  return utc;
}

}  // namespace shardclock
