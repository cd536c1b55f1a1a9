#include "net/socket/address.h"

#include <fmt/format.h>
#include <netdb.h>

#include <cstring>
#include <memory>
#include <stdexcept>

#include "engine/os/descriptor.h"
#include "net/socket/host_port.h"

namespace shardclock {

Address Address::parse(std::string_view text, uint16_t default_port) {
  const auto refuse = [&](std::string_view why) {
    return std::invalid_argument(fmt::format("bad address {:?}: {}; write it as 127.0.0.1:{} or [::1]:{}", text, why,
                                             default_port, default_port));
  };
  const auto [host, port] = split_host_port(text, default_port).value_or(HostPort{});
  if (host.empty()) throw refuse("it needs a host, and the port must be from 0 to 65535");

  // Digits and dots are never a name, so a mistyped address is refused without asking DNS.
  const bool numeric = host.find_first_not_of("0123456789.") == host.npos || host.find(':') != host.npos;
  const addrinfo hints{.ai_flags = numeric ? AI_NUMERICHOST : 0, .ai_socktype = SOCK_DGRAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found)) {
    if (numeric) throw refuse("it is not an IP address");
    throw UnknownHost(fmt::format("cannot look up {:?}: {}", host, gai_strerror(error)));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  const addrinfo* chosen = found;
  while (chosen != nullptr && chosen->ai_family != AF_INET) chosen = chosen->ai_next;
  if (chosen == nullptr) chosen = found;
  Address address;
  std::memcpy(&address.v6, chosen->ai_addr, chosen->ai_addrlen);
  return address;
}

Address Address::of(int socket) {
  Address address;
  socklen_t size = sizeof address;
  checked(getsockname(socket, &address.any, &size), "getsockname");
  return address;
}

std::string Address::text() const {
  char host[NI_MAXHOST] = "?";
  getnameinfo(&any, size(), host, sizeof host, nullptr, 0, NI_NUMERICHOST);
  return is_v6() ? fmt::format("[{}]:{}", host, port()) : fmt::format("{}:{}", host, port());
}

}  // namespace shardclock
