// What departures.bpf.cpp records. Freestanding.
#pragma once

#include "engine/wire/bytes.h"

namespace shardclock::testbed {

struct DepartureLog {
  static constexpr uint64_t kCapacity = 1 << 17;

  struct Entry {
    int64_t monotonic;  // When the kernel handed the frame to the driver.
    uint8_t reply[56];  // The start of the payload: all of an NTP reply, or a native one up to its error.
  };

  alignas(64) uint64_t count;  // Only the last kCapacity are kept.
  alignas(64) Entry entries[kCapacity];
};

}  // namespace shardclock::testbed
