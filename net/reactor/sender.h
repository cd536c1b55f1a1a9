// How replies reach the kernel. No call waits.
#pragma once

#include <span>

#include "engine/time/time.h"
#include "net/reactor/listener.h"

namespace shardclock {

class Sender {
 public:
  static constexpr size_t kMaxBatch = 256;

  virtual ~Sender() = default;
  // Sets each reply's msg_len, to 0 if the kernel refused it. A reply has one buffer.
  virtual void send(const Listener& listener, std::span<mmsghdr> replies) = 0;
  // The same for one reply. Returns when it left, or 0 if the kernel has not said.
  virtual WallTime send_stamped(const Listener& listener, mmsghdr& reply) = 0;
  // Brings the kernel's send path into the caches, and sends the client nothing.
  virtual void warm_up(const Listener& listener, const msghdr& reply) = 0;
};

}  // namespace shardclock
