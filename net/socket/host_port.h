// How an address is written. A header alone, because the library's UDP helper shares it with the server.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace shardclock {

struct HostPort {
  std::string host;
  uint16_t port = 0;
};

// "HOST:PORT", "[IPV6]:PORT", or either without the port.
inline std::optional<HostPort> split_host_port(std::string_view text, uint16_t default_port) {
  std::string_view host = text, rest;
  if (text.starts_with('[')) {
    const size_t bracket = text.find(']');
    if (bracket == std::string_view::npos) return std::nullopt;
    host = text.substr(1, bracket - 1);
    rest = text.substr(bracket + 1);
  } else if (std::count(text.begin(), text.end(), ':') == 1) {  // More make a bare IPv6 address.
    host = text.substr(0, text.find(':'));
    rest = text.substr(host.size());
  }
  if (host.empty()) return std::nullopt;
  HostPort result{std::string(host), default_port};
  if (rest.empty()) return result;
  const auto [end, error] = std::from_chars(rest.data() + 1, rest.data() + rest.size(), result.port);
  const bool sound = rest.front() == ':' && error == std::errc() && end == rest.data() + rest.size();
  return sound ? std::optional(result) : std::nullopt;
}

}  // namespace shardclock
