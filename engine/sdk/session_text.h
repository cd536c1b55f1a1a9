// A session as text, which is how it travels from a login server to a player.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/wire/session.h"

namespace shardclock {

// "session1-" and 66 hexadecimal digits: the key's id, the session's id, its expiry and its key.
inline constexpr size_t kSessionTextSize = 75;

std::string format_session(const Session& session);
// A player's session. White space around it is ignored.
std::optional<Session> parse_session(std::string_view text);

}  // namespace shardclock
