// Runs the kernel's code for a send just before t3 is read, and puts nothing on the network.
//
// After a pause that code has left the caches, and a send takes from two to ten times as long as usual. No estimate can
// foresee that. Time spent here lies between t2 and t3, which a client subtracts.
#pragma once

#include "net/reactor/listener.h"

namespace shardclock {

class WarmUp {
 public:
  WarmUp();

  void run(const Listener& listener, const msghdr& reply) const;

 private:
  Descriptor loop_;  // Connected to itself on loopback, so that nobody else can send to it.
};

}  // namespace shardclock
