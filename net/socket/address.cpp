#include "net/socket/address.h"

#include <fmt/format.h>
#include <netdb.h>

#include <cstring>
#include <memory>
#include <stdexcept>

#include "engine/os/descriptor.h"
#include "engine/text/units.h"

namespace shardclock {

Address Address::parse(std::string_view text, uint16_t default_port) {
  const auto refuse = [&](std::string_view why) {
    return std::invalid_argument(fmt::format("bad address {:?}: {}; write it as 127.0.0.1:{} or [::1]:{}", text, why,
                                             default_port, default_port));
  };
  std::string_view host = text, port;
  if (text.starts_with('[')) {
    const size_t close = text.find(']');
    if (close == text.npos) throw refuse("the bracket is not closed");
    host = text.substr(1, close - 1);
    port = text.substr(close + 1);
  } else if (const size_t colon = text.find(':'); colon != text.npos && colon == text.rfind(':')) {
    host = text.substr(0, colon);
    port = text.substr(colon);
  }
  if (host.empty()) throw refuse("the host is missing");
  if (!port.empty() && port.front() != ':') throw refuse("a colon must follow the bracket");
  int64_t number = default_port;
  try {
    if (!port.empty()) number = parse_integer(port.substr(1), 0, 65535);
  } catch (const std::invalid_argument&) {
    throw refuse("the port must be from 0 to 65535");
  }

  // Digits and dots are never a name, so a mistyped address is refused without asking DNS.
  const bool numeric = host.find_first_not_of("0123456789.") == host.npos || host.find(':') != host.npos;
  const addrinfo hints{.ai_flags = numeric ? AI_NUMERICHOST : 0, .ai_socktype = SOCK_DGRAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(std::string(host).c_str(), std::to_string(number).c_str(), &hints, &found)) {
    throw refuse(numeric ? "it is not an IP address" : gai_strerror(error));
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
