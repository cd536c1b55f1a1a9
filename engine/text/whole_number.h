// A header alone, because the library shares it with the server.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace shardclock {

// Nothing, unless all of the text is one number that fits.
template <class Integer>
std::optional<Integer> whole_number(std::string_view text, int base = 10) {
  Integer value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value, base);
  return error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

}  // namespace shardclock
