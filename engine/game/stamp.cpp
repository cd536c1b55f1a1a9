#include "engine/game/stamp.h"

#include <charconv>
#include <cinttypes>
#include <cstdio>

namespace shardclock {
namespace {

template <class Integer>
bool parse_whole(std::string_view text, Integer& value, int base) {
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value, base);
  return error == std::errc() && stop == end;
}

}  // namespace

StampText format_stamp(Stamp stamp) {
  StampText text{};
  std::snprintf(text.data(), text.size(), "%016" PRIx64 ":%" PRId64, stamp.id, stamp.ns);
  return text;
}

std::optional<Stamp> parse_stamp(std::string_view text) {
  constexpr size_t kIdDigits = 16;
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  text = text.substr(0, text.find_last_not_of(kSpace) + 1);
  Stamp stamp;
  if (text.find(':') != kIdDigits || !parse_whole(text.substr(0, kIdDigits), stamp.id, 16) ||
      !parse_whole(text.substr(kIdDigits + 1), stamp.ns, 10) || stamp.id == 0 || stamp.ns == INT64_MIN) {
    return std::nullopt;
  }
  return stamp;
}

}  // namespace shardclock
