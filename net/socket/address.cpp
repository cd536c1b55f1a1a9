#include "net/socket/address.h"

#include <fmt/format.h>
#include <netdb.h>

#include <cstring>
#include <memory>
#include <stdexcept>

#include "engine/os/descriptor.h"
#include "net/socket/host_port.h"

namespace shardclock {
namespace {

// Prefers an IPv4 address. Returns getaddrinfo's error.
int look_up(const std::string& host, uint16_t port, int flags, Address& address) {
  const addrinfo hints{.ai_flags = flags, .ai_socktype = SOCK_DGRAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found)) return error;
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  const addrinfo* chosen = found;
  while (chosen != nullptr && chosen->ai_family != AF_INET) chosen = chosen->ai_next;
  if (chosen == nullptr) chosen = found;
  if (chosen == nullptr) return EAI_NONAME;
  std::memcpy(&address.v6, chosen->ai_addr, chosen->ai_addrlen);
  return 0;
}

}  // namespace

void Address::check(std::string_view text, uint16_t default_port) {
  const char* why = nullptr;
  if (const std::optional<HostPort> parts = split_host_port(text, default_port, &why)) {
    // These are never a name, so a mistyped address is refused without asking DNS.
    const std::string& host = parts->host;
    const bool no_name = host.find_first_not_of("0123456789.") == host.npos || host.find_first_of(":/ ") != host.npos;
    if (!no_name || from_ip(host, 0)) return;
    why = "it is not an IP address";
  }
  // The examples show a port that was given alone in its place.
  const uint16_t port = whole_number<uint16_t>(text.substr(text.starts_with(':') ? 1 : 0)).value_or(default_port);
  const std::string suffix = port == 0 ? "" : fmt::format(":{}", port);
  throw std::invalid_argument(
      fmt::format("bad address {0:?}: {1}; write it as 127.0.0.1{2} or [::1]{2}", text, why, suffix));
}

Address Address::parse(std::string_view text, uint16_t default_port) {
  check(text, default_port);
  const auto [host, port] = split_host_port(text, default_port).value();
  Address address;
  if (const int error = look_up(host, port, 0, address)) {
    throw UnknownHost(fmt::format("cannot look up {:?}: {}", host, gai_strerror(error)));
  }
  return address;
}

std::optional<Address> Address::from_ip(const std::string& host, uint16_t port) {
  Address address;
  const bool is_ip = detail::ipv4_fault(host) == nullptr && look_up(host, port, AI_NUMERICHOST, address) == 0;
  return is_ip ? std::optional(address) : std::nullopt;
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
