#pragma once

#include <array>
#include <cstdint>

namespace shardclock::udp {

// An IPv4 or IPv6 address with its port, as the system writes it.
struct Endpoint {
  alignas(8) std::array<uint8_t, 28> address{};  // Room for a sockaddr_in6.
  uint32_t size = 0;

  bool is_v6() const { return size == address.size(); }
  bool operator==(const Endpoint&) const = default;
};

}  // namespace shardclock::udp
