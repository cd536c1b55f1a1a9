#pragma once

#include "engine/wire/bytes.h"

namespace shardclock {

// Who sent a datagram, and how.
struct Source {
  // Masks for `network`, whose lowest byte is the first of the address. They leave an IPv4 address whole.
  static constexpr uint64_t kPrefix48 = ~uint64_t{0} >> 16, kPrefix56 = ~uint64_t{0} >> 8;

  uint64_t network = 0;  // An IPv6 /64, or an IPv4 address as a /48 in ::/16, where no IPv6 host is.
  bool loopback = false;
  bool to_group = false;  // It was sent to a broadcast or multicast address.

  // The address as it stands in the packet.
  SHARDCLOCK_INLINE static Source ipv4(uint32_t address) { return {uint64_t{address} << 16, (address & 0xff) == 127}; }

  SHARDCLOCK_INLINE static Source ipv6(const uint8_t* address) {
    const auto prefix = load<uint64_t>(address), rest = load<uint64_t>(address + 8);
    const bool mapped_ipv4 = prefix == 0 && static_cast<uint32_t>(rest) == 0xffff'0000;
    if (mapped_ipv4) return ipv4(static_cast<uint32_t>(rest >> 32));
    return {prefix, prefix == 0 && rest == uint64_t{1} << 56};
  }

  SHARDCLOCK_INLINE static bool is_ipv4(uint64_t network) { return static_cast<uint16_t>(network) == 0; }
};

}  // namespace shardclock
