// The sockets over which a member polls its upstreams. Nothing here blocks but wait().
#pragma once

#include <optional>

#include "engine/cluster/upstream.h"
#include "engine/time/stamp_converter.h"
#include "net/socket/address.h"
#include "net/socket/thread.h"

namespace shardclock::cluster {

class PollSocket {
 public:
  struct Arrival {
    Packet packet;
    HostTime at;  // By the kernel's stamp, and never too early.
  };

  // Throws SystemError.
  PollSocket();

  // Returns a host time from just before the packet left. One that cannot be sent is lost, like any other.
  HostTime send(const Address& to, const Packet& packet);
  // Until a datagram comes, the signal is raised or the deadline passes.
  void wait(HostTime deadline, const StopSignal& stop) const;
  // Takes one datagram from a socket. Nothing, if there was none of a reply's size.
  std::optional<Arrival> receive();

 private:
  void align_stamps();
  std::optional<Arrival> receive_from(const Descriptor& socket);

  HostClock host_;
  Descriptor v4_;
  Descriptor v6_;  // Closed on a host without IPv6.
  StampConverter<HostTime> stamps_;
};

}  // namespace shardclock::cluster
