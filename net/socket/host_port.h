// How an address is written. A header alone, because the library's UDP helper shares it with the server.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/text/whole_number.h"

namespace shardclock {

struct HostPort {
  std::string host;
  uint16_t port = 0;
};

namespace detail {

// Resolvers read 8080 as 0.0.31.144, 010.0.0.1 as 8.0.0.1 and 10.1 as 10.0.0.1. No name ends in a number, so a host
// that does must be a plain IPv4 address. Returns why it is not, or null.
inline const char* ipv4_fault(std::string_view host) {
  const std::string_view last = host.substr(host.rfind('.') + 1);
  const bool decimal = !last.empty() && last.find_first_not_of("0123456789") == last.npos;
  const bool hexadecimal = (last.starts_with("0x") || last.starts_with("0X")) &&
                           last.find_first_not_of("0123456789abcdefABCDEF", 2) == last.npos;
  if (host.find(':') != host.npos || !(decimal || hexadecimal)) return nullptr;
  if (decimal && last == host) return "a number alone is no host";
  const char* const not_ipv4 = "it is not an IP address, which has four numbers from 0 to 255";
  if (std::count(host.begin(), host.end(), '.') != 3) return not_ipv4;
  for (size_t from = 0; from < host.size();) {
    const std::string_view part = host.substr(from, host.find('.', from) - from);
    if (!whole_number<uint8_t>(part)) return not_ipv4;
    if (part.size() > 1 && part.front() == '0') return "a leading zero makes a number octal to some programs";
    from += part.size() + 1;
  }
  return nullptr;
}

}  // namespace detail

// "HOST:PORT", "[IPV6]:PORT", or either without the port. If the text is none of them, `why` is given the cause.
inline std::optional<HostPort> split_host_port(std::string_view text, uint16_t default_port,
                                               const char** why = nullptr) {
  const auto refuse = [&](const char* cause) {
    if (why != nullptr) *why = cause;
    return std::nullopt;
  };
  std::string_view host = text, rest;
  if (text.starts_with('[')) {
    const size_t bracket = text.find(']');
    if (bracket == std::string_view::npos) return refuse("its bracket is not closed");
    host = text.substr(1, bracket - 1);
    rest = text.substr(bracket + 1);
  } else if (std::count(text.begin(), text.end(), ':') == 1) {  // More make a bare IPv6 address.
    host = text.substr(0, text.find(':'));
    rest = text.substr(host.size());
  }
  if (host.empty()) return refuse("it needs a host");
  if (const char* fault = detail::ipv4_fault(host)) return refuse(fault);
  HostPort result{std::string(host), default_port};
  if (rest.empty()) return result;
  const std::optional<uint16_t> port = whole_number<uint16_t>(rest.substr(1));
  if (rest.front() != ':' || !port) return refuse("the port must be from 0 to 65535");
  result.port = *port;
  return result;
}

}  // namespace shardclock
