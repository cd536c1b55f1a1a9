#pragma once

#include <stddef.h>
#include <stdint.h>

namespace shardclock {

// How a datagram ended. The numbers index the counters segment: add new ones at the end.
enum class Verdict : uint8_t {
  answered,
  too_short,
  unknown_format,
  bad_version,
  not_a_request,
  bad_length,
  not_unicast,
  token_required,
  unknown_key,
  bad_mac,
  expired,
  rate_limited,
  send_failed,  // Given by the transport, when the kernel refuses the reply.
};

inline constexpr const char* kVerdictNames[] = {
    "answered",       "too_short",   "unknown_format", "bad_version", "not_a_request", "bad_length",  "not_unicast",
    "token_required", "unknown_key", "bad_mac",        "expired",     "rate_limited",  "send_failed",
};
inline constexpr size_t kVerdictCount = sizeof kVerdictNames / sizeof *kVerdictNames;
static_assert(kVerdictCount == static_cast<size_t>(Verdict::send_failed) + 1);

constexpr const char* name(Verdict verdict) { return kVerdictNames[static_cast<size_t>(verdict)]; }

}  // namespace shardclock
