// Which client sends each request, and from which source port.
//
// Only requests from one port can share a system call. So a port keeps the turn for a run of requests, which its
// clients share, and a client sends several in a row only where its port has too few to fill a run. Every client has
// the same share of the requests, and keeps its port.
#pragma once

#include <algorithm>
#include <cstdint>

namespace shardclock {

class Turns {
 public:
  // Enough to spread over a server's reactors, and few enough for any limit on descriptors.
  static constexpr uint64_t kMaxPorts = 256;

  explicit Turns(uint64_t clients, uint64_t run = 1)
      : clients_(clients),
        clients_in_a_row_(std::clamp<uint64_t>(clients / kMaxPorts, 1, run)),
        requests_in_a_row_(run / clients_in_a_row_) {}

  uint64_t ports() const { return std::min(clients_, kMaxPorts); }
  uint64_t client(uint64_t request) const { return request / requests_in_a_row_ % clients_; }
  uint64_t port(uint64_t request) const { return client(request) / clients_in_a_row_ % kMaxPorts; }

  // How many requests are left of the run, counting this one.
  uint64_t left_of_run(uint64_t request) const {
    const uint64_t first = client(request);
    const uint64_t clients = std::min(clients_in_a_row_ - first % clients_in_a_row_, clients_ - first);
    return clients * requests_in_a_row_ - request % requests_in_a_row_;
  }

 private:
  uint64_t clients_;
  uint64_t clients_in_a_row_;
  uint64_t requests_in_a_row_;
};

}  // namespace shardclock
