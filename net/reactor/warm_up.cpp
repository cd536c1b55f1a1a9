#include "net/reactor/warm_up.h"

#include <sys/socket.h>

#include <cstdint>

namespace shardclock {
namespace {

// Where loopback is down there is no socket, and a warm-up only finds the route.
Descriptor open_loop() {
  Descriptor loop(socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  Address self = Address::parse("127.0.0.1", 0);
  if (!loop || bind(loop.get(), &self.any, self.size()) != 0) return {};
  self = Address::of(loop.get());
  if (connect(loop.get(), &self.any, self.size()) != 0) return {};
  return loop;
}

}  // namespace

WarmUp::WarmUp() : loop_(open_loop()) {}

void WarmUp::run(const Listener& listener, const msghdr& reply) const {
  if (loop_) {
    uint8_t byte = 0;
    send(loop_.get(), &byte, sizeof byte, 0);
    recv(loop_.get(), &byte, sizeof byte, 0);
  }
  // The kernel's MSG_PROBE, which glibc does not name: it finds the reply's route, and stops before it makes a packet.
  constexpr int kProbe = 0x10;
  // For IPv6, some kernels then leak a reference to the route.
  if (listener.address.is_v6()) return;
  msghdr empty = reply;
  empty.msg_iovlen = 0;
  sendmsg(listener.socket.get(), &empty, kProbe | MSG_DONTWAIT);
}

}  // namespace shardclock
