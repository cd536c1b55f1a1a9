#include "engine/keys/key_text.h"

#include <charconv>
#include <cinttypes>
#include <cstdio>

#include "engine/text/trim.h"

namespace shardclock {
namespace {

constexpr size_t kWordDigits = 16;

template <class Number>
bool read_whole(std::string_view digits, int base, Number& number) {
  const char* last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, number, base);
  return error == std::errc() && end == last;
}

}  // namespace

std::string format_key(std::string_view kind, const NumberedKey& key) {
  char digits[2 * kWordDigits + 1];
  std::snprintf(digits, sizeof digits, "%016" PRIx64 "%016" PRIx64, key.key.low, key.key.high);
  return std::string(kind) + std::to_string(key.id) + ":" + digits;
}

std::string_view trim_key_text(std::string_view text) { return trim(without_byte_order_mark(text)); }

std::optional<NumberedKey> parse_key(std::string_view kind, std::string_view text) {
  text = trim_key_text(text);
  if (!text.starts_with(kind)) return std::nullopt;
  text.remove_prefix(kind.size());
  const size_t colon = text.find(':');
  if (colon == text.npos || text.size() - colon - 1 != 2 * kWordDigits) return std::nullopt;
  NumberedKey key;
  const bool sound = read_whole(text.substr(0, colon), 10, key.id) && key.id != 0 &&
                     read_whole(text.substr(colon + 1, kWordDigits), 16, key.key.low) &&
                     read_whole(text.substr(colon + 1 + kWordDigits), 16, key.key.high);
  return sound ? std::optional(key) : std::nullopt;
}

}  // namespace shardclock
