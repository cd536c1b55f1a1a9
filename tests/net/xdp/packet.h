// Builds and reads UDP frames byte by byte. It shares nothing with net/xdp/frame.h, so that each checks the other.
#pragma once

#include <arpa/inet.h>

#include <optional>
#include <string>
#include <vector>

namespace shardclock::test {

using Bytes = std::vector<uint8_t>;

inline Bytes operator+(Bytes a, const Bytes& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}
inline Bytes big_endian(size_t value) { return {static_cast<uint8_t>(value >> 8), static_cast<uint8_t>(value)}; }
inline uint16_t word_at(const Bytes& bytes, size_t at) { return bytes.at(at) << 8 | bytes.at(at + 1); }
inline Bytes slice(const Bytes& bytes, size_t at, size_t size) { return {&bytes[at], &bytes[at] + size}; }

inline uint16_t ones_complement_sum(const Bytes& bytes) {
  uint32_t sum = 0;
  for (size_t at = 0; at < bytes.size(); ++at) {
    sum += at % 2 == 0 ? bytes[at] << 8 : bytes[at];
    if (sum > 0xffff) sum -= 0xffff;
  }
  return sum;
}

inline Bytes ip(const std::string& text) {
  Bytes bytes(text.find(':') == std::string::npos ? 4 : 16);
  inet_pton(bytes.size() == 4 ? AF_INET : AF_INET6, text.c_str(), bytes.data());
  return bytes;
}

struct Host {
  Bytes mac;
  Bytes ip;
  uint16_t port = 0;

  bool operator==(const Host&) const = default;
};

enum class Checksum { right, wrong, absent, unfinished };

struct Packet {
  Host from;
  Host to;
  Bytes payload;
  std::optional<uint16_t> vlan;
  Checksum checksum = Checksum::right;
  Bytes options;  // IPv4 options, or an IPv6 hop-by-hop header.
  uint16_t fragment = 0;
  uint8_t hops = 9;

  bool v6() const { return to.ip.size() == 16; }
  size_t ip_at() const { return vlan ? 18 : 14; }
  size_t udp_at() const { return ip_at() + (v6() ? 40 : 20) + options.size(); }

  Bytes frame() const {
    const Bytes tag = vlan ? big_endian(0x8100) + big_endian(*vlan) : Bytes{};
    return to.mac + from.mac + tag + big_endian(v6() ? 0x86dd : 0x0800) + ip_header() + datagram();
  }

  // Nothing, unless it is UDP straight after the IP header, with right lengths and checksums.
  static std::optional<Packet> read(const Bytes& frame) {
    if (frame.size() < 66) return std::nullopt;
    Packet packet{.from = {slice(frame, 6, 6)}, .to = {slice(frame, 0, 6)}};
    if (word_at(frame, 12) == 0x8100) packet.vlan = word_at(frame, 14);
    const size_t at = packet.ip_at();
    const bool v6 = word_at(frame, at - 2) == 0x86dd;
    if ((!v6 && word_at(frame, at - 2) != 0x0800) || frame[at + (v6 ? 6 : 9)] != IPPROTO_UDP) return std::nullopt;
    if (v6 ? frame[at] >> 4 != 6 : frame[at] != 0x45 || ones_complement_sum(slice(frame, at, 20)) != 0xffff) return {};
    packet.from.ip = v6 ? slice(frame, at + 8, 16) : slice(frame, at + 12, 4);
    packet.to.ip = v6 ? slice(frame, at + 24, 16) : slice(frame, at + 16, 4);
    packet.hops = frame[at + (v6 ? 7 : 8)];

    const size_t udp = packet.udp_at(), size = v6 ? word_at(frame, at + 4) : word_at(frame, at + 2) - size_t{20};
    if (size <= 8 || size > frame.size() - udp) return std::nullopt;
    packet.from.port = word_at(frame, udp);
    packet.to.port = word_at(frame, udp + 2);
    packet.payload = slice(frame, udp + 8, size - 8);
    return packet.datagram() == slice(frame, udp, size) ? std::optional(packet) : std::nullopt;
  }

 private:
  Bytes ip_header() const {
    const size_t size = options.size() + 8 + payload.size();
    if (v6()) {
      const uint8_t next = options.empty() ? IPPROTO_UDP : 0;
      return Bytes{0x60, 0, 0, 0} + big_endian(size) + Bytes{next, hops} + from.ip + to.ip + options;
    }
    const Bytes head = Bytes{static_cast<uint8_t>(0x45 + options.size() / 4), 0} + big_endian(20 + size) +
                       big_endian(from.port) + big_endian(fragment) + Bytes{hops, IPPROTO_UDP};
    const Bytes tail = from.ip + to.ip + options;
    return head + big_endian(0xffff - ones_complement_sum(head + tail)) + tail;
  }

  Bytes datagram() const {
    const Bytes size = big_endian(8 + payload.size()), head = big_endian(from.port) + big_endian(to.port) + size;
    const Bytes pseudo_header = from.ip + to.ip + big_endian(IPPROTO_UDP) + size;
    const uint16_t sum = ones_complement_sum(pseudo_header + head + payload);
    const uint16_t right = sum == 0xffff ? 0xffff : 0xffff - sum;
    const uint16_t field = checksum == Checksum::right        ? right
                           : checksum == Checksum::wrong      ? right % 0xfff0 + 1
                           : checksum == Checksum::unfinished ? ones_complement_sum(pseudo_header)
                                                              : 0;
    return head + big_endian(field) + payload;
  }
};

inline constexpr uint16_t kServerPort = 12300;
inline const Bytes kServerMac = {2, 0, 0, 0, 0, 1}, kRouterMac = {2, 0, 0, 0, 0, 2};

// From a player beyond the router, to the server.
inline Packet packet_to_server(bool v6, Bytes payload) {
  return {.from = {kRouterMac, ip(v6 ? "fd00:9::7" : "10.9.0.7"), 40000},
          .to = {kServerMac, ip(v6 ? "fd00::1" : "10.0.0.1"), kServerPort},
          .payload = std::move(payload)};
}

}  // namespace shardclock::test
