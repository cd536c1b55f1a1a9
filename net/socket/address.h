#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "engine/wire/source.h"

namespace shardclock {

// A name that is well formed, but cannot be looked up at the moment.
struct UnknownHost : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

// An IPv4 or IPv6 address and a port.
union Address {
  sockaddr any;
  sockaddr_in v4;
  sockaddr_in6 v6 = {};

  // "HOST:PORT", "[IPV6]:PORT", or either without the port. Looks names up, and prefers their IPv4 address.
  // Throws std::invalid_argument.
  static Address parse(std::string_view text, uint16_t default_port);
  // Throws as parse() does for text that is not well formed, but looks no name up.
  static void check(std::string_view text, uint16_t default_port);
  // Nothing, unless `host` is an IP address. It never looks a name up.
  static std::optional<Address> from_ip(const std::string& host, uint16_t port);
  // The address that a socket is bound to.
  static Address of(int socket);

  bool is_v6() const { return any.sa_family == AF_INET6; }
  socklen_t size() const { return is_v6() ? sizeof v6 : sizeof v4; }
  uint16_t port() const { return ntohs(is_v6() ? v6.sin6_port : v4.sin_port); }
  bool is_wildcard() const { return is_v6() ? IN6_IS_ADDR_UNSPECIFIED(&v6.sin6_addr) : v4.sin_addr.s_addr == 0; }
  Source source() const { return is_v6() ? Source::ipv6(v6.sin6_addr.s6_addr) : Source::ipv4(v4.sin_addr.s_addr); }
  std::string text() const;
};

}  // namespace shardclock
