#include "engine/keys/key_text.h"

#include <cinttypes>
#include <cstdio>

#include "engine/text/trim.h"
#include "engine/text/whole_number.h"

namespace shardclock {
namespace {

constexpr size_t kWordDigits = 16;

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
  const auto id = whole_number<uint8_t>(text.substr(0, colon));
  const auto low = whole_number<uint64_t>(text.substr(colon + 1, kWordDigits), 16);
  const auto high = whole_number<uint64_t>(text.substr(colon + 1 + kWordDigits), 16);
  if (!id || *id == 0 || !low || !high) return std::nullopt;
  return NumberedKey{*id, {*low, *high}};
}

}  // namespace shardclock
