#include "engine/sdk/session_text.h"

#include <cinttypes>
#include <cstdio>

#include "engine/text/trim.h"
#include "engine/text/whole_number.h"

namespace shardclock {
namespace {

constexpr std::string_view kPrefix = "session1-";

}  // namespace

std::string format_session(const Session& session) {
  char digits[kSessionTextSize];
  std::snprintf(digits, sizeof digits, "%02x%016" PRIx64 "%016" PRIx64 "%016" PRIx64 "%016" PRIx64,
                unsigned{session.key_id}, session.id, static_cast<uint64_t>(session.expiry.ns), session.key.low,
                session.key.high);
  return std::string(kPrefix) + digits;
}

std::optional<Session> parse_session(std::string_view text) {
  text = trim(text);
  if (text.size() != kSessionTextSize || !text.starts_with(kPrefix)) return std::nullopt;
  const char* next = text.data() + kPrefix.size();
  bool sound = true;
  const auto take = [&](size_t digits) {
    const std::optional<uint64_t> value = whole_number<uint64_t>({next, digits}, 16);
    sound = sound && value;
    next += digits;
    return value.value_or(0);
  };
  // A braced list is evaluated in order.
  const Session session{Signer::player, static_cast<uint8_t>(take(2)), take(16),
                        ShardTime(static_cast<int64_t>(take(16))), SipKey{take(16), take(16)}};
  return sound ? std::optional(session) : std::nullopt;
}

}  // namespace shardclock
