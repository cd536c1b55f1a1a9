// One look-up of a server's name, on a thread of its own, so that no frame waits for DNS.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "net/client/endpoint.h"
#include "net/socket/host_port.h"

namespace shardclock::udp {

struct Addresses {
  std::vector<Endpoint> endpoints;  // IPv4 and IPv6 in turn, so that a network without one soon meets the other.
  std::string failure;              // Why there are none.
};

// Asks the system's resolver, which may take many seconds.
Addresses find_addresses(const HostPort& name);
// Has none unless the host is an address already.
Addresses parse_address(const HostPort& name);

using FindAddresses = Addresses (*)(const HostPort&);

class Lookup {
 public:
  Lookup(const HostPort& name, FindAddresses find);
  Lookup(const Lookup&) = delete;
  Lookup& operator=(const Lookup&) = delete;
  // A resolver cannot be interrupted, so the thread is left to finish by itself.
  ~Lookup();

  // Null until it has finished.
  const Addresses* result() const { return shared_->stage == Stage::finished ? &shared_->result : nullptr; }

 private:
  enum class Stage : uint8_t { starting, running, finished };
  struct Shared {
    std::atomic<Stage> stage{Stage::starting};
    Addresses result;
  };

  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

}  // namespace shardclock::udp
