#pragma once

#include <chrono>

#include "net/http/http_server.h"
#include "net/http/proxies.h"

namespace shardclock::http {

// What a server's connections share. It outlives them.
struct ServerState {
  const Site site;
  const HttpLimits limits;
  const TrustedProxies proxies;
  Admission admission;
  std::vector<uint8_t> output;  // The frames of the WebSocket that is being served.

  void count(Refusal why) { admission.counters().count(why); }
};

// The clock of admission and of the limits.
inline HostTime steady_now() {
  return HostTime(std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count());
}

}  // namespace shardclock::http
