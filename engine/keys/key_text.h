// A key as text: its kind, its id and 32 hexadecimal digits, as in "token-key:1:00112233445566778899aabbccddeeff".
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/wire/session.h"

namespace shardclock {

// The kind is spelled out so that neither key can be pasted where the other belongs.
inline constexpr std::string_view kClusterKeyKind = "cluster-key:", kTokenKeyKind = "token-key:";

struct NumberedKey {
  uint8_t id = 0;
  SipKey key;
  std::string made;  // When, as UTC text, if a key file says so. It is no part of the key's own text.
};

std::string format_key(std::string_view kind, const NumberedKey& key);
// White space around it is ignored, and so is the byte order mark that Windows puts at the start of a file.
std::optional<NumberedKey> parse_key(std::string_view kind, std::string_view text);
// The text without those.
std::string_view trim_key_text(std::string_view text);

}  // namespace shardclock
