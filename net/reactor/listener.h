// The server's UDP sockets.
#pragma once

#include <vector>

#include "engine/os/descriptor.h"
#include "net/socket/address.h"

namespace shardclock {

struct Listener {
  // What each socket asks for. Without CAP_NET_ADMIN, net.core.rmem_max caps it.
  static constexpr int kReceiveBuffer = 4 << 20;

  Descriptor socket;
  Address address;

  // How many datagrams the kernel has dropped on this socket. It wraps at 2^32.
  uint32_t kernel_drops() const;
  // New datagrams go to another reactor's socket, or find none, so that the queue can be emptied before closing.
  void refuse_new_datagrams() const;
};

// For each reactor, a socket on every address. `[::]` also brings 0.0.0.0, unless IPv4 is listed for that port.
// Throws SystemError.
std::vector<std::vector<Listener>> open_listeners(const std::vector<Address>& addresses, size_t reactors);

}  // namespace shardclock
