// The CRC-32 of zlib and Ethernet, for the SDK, which may use nothing but the standard library.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "engine/wire/bytes.h"

namespace shardclock {

// It takes eight bytes at a step. One at a time, each lookup waits for the last, which was most of the cost of hearing
// a game clock or of moving a referee.
inline uint32_t crc32_of(std::span<const uint8_t> bytes) {
  constexpr size_t kStep = 8;
  // kTables[n][byte] is what a byte adds to the checksum when n more bytes follow it.
  static constexpr auto kTables = [] {
    constexpr uint32_t kPolynomial = 0xedb8'8320;
    std::array<std::array<uint32_t, 256>, kStep> tables{};
    for (uint32_t byte = 0; byte < tables[0].size(); ++byte) {
      uint32_t crc = byte;
      for (auto& table : tables) {
        for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1) * kPolynomial;
        table[byte] = crc;
      }
    }
    return tables;
  }();
  uint32_t crc = UINT32_MAX;
  for (; bytes.size() >= kStep; bytes = bytes.subspan(kStep)) {
    const uint64_t word = load<uint64_t>(bytes.data()) ^ crc;
    crc = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < kStep; ++i) crc ^= kTables[kStep - 1 - i][word >> 8 * i & 0xff];
  }
  for (const uint8_t byte : bytes) crc = crc >> 8 ^ kTables[0][(crc ^ byte) & 0xff];
  return ~crc;
}

}  // namespace shardclock
