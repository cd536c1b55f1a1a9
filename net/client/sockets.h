// UDP and the clock, the same on POSIX and Winsock. No system header leaves sockets.cpp.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/time/time.h"

namespace shardclock::udp {

// Monotonic, and where the system has such a clock, not slewed by its NTP daemon.
HostTime local_now();
WallTime wall_now();

struct Endpoint {
  alignas(8) std::array<uint8_t, 28> address{};  // Room for a sockaddr_in6.
  uint32_t size = 0;
  bool is_v6 = false;
};

struct Datagram {
  size_t size = 0;                  // No more than the buffer's.
  std::optional<WallTime> arrived;  // The kernel's stamp, where there is one.
};

// One socket for each IP version in use. They are not connected, so they follow the device to a new address.
class Sockets {
 public:
  Sockets();
  ~Sockets();
  Sockets(const Sockets&) = delete;
  Sockets& operator=(const Sockets&) = delete;

  // The addresses of "HOST:PORT" or "[IPV6]:PORT", IPv4 first, with a socket opened for them. Throws if there are none.
  std::vector<Endpoint> resolve(std::string_view server, uint16_t default_port);

  // Returns 0 or the system's error code.
  int send(const Endpoint& to, std::span<const uint8_t> bytes);
  // Never blocks.
  std::optional<Datagram> receive(std::span<uint8_t> buffer);
  // Until a datagram or a signal comes, at the most.
  void wait(Nanos longest);

 private:
  static constexpr intptr_t kClosed = -1;

  bool open(bool is_v6);

  std::array<intptr_t, 2> handles_{kClosed, kClosed};  // IPv4, IPv6.
};

}  // namespace shardclock::udp
