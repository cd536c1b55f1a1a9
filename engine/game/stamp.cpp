#include "engine/game/stamp.h"

#include <cinttypes>
#include <cstdio>

#include "engine/text/trim.h"
#include "engine/text/whole_number.h"

namespace shardclock {

StampText format_stamp(Stamp stamp) {
  StampText text{};
  std::snprintf(text.data(), text.size(), "%016" PRIx64 ":%" PRId64, stamp.id, stamp.ns);
  return text;
}

std::optional<Stamp> parse_stamp(std::string_view text) {
  constexpr size_t kIdDigits = 16;
  text = trim(text);
  if (text.find(':') != kIdDigits) return std::nullopt;
  const auto id = whole_number<uint64_t>(text.substr(0, kIdDigits), 16);
  const auto ns = whole_number<int64_t>(text.substr(kIdDigits + 1));
  if (!id || !ns || *id == 0 || *ns == INT64_MIN) return std::nullopt;
  return Stamp{*id, *ns};
}

}  // namespace shardclock
