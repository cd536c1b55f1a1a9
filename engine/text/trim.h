// A header alone, because the library shares it with the server.
#pragma once

#include <algorithm>
#include <string_view>

namespace shardclock {

// The text without the spaces, tabs and line ends around it.
constexpr std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

}  // namespace shardclock
