// The network interface that XDP runs on, and which of the server's addresses arrive through it.
#pragma once

#include <map>
#include <span>
#include <string>
#include <tuple>

#include "engine/os/descriptor.h"
#include "net/socket/address.h"
#include "net/xdp/frame.h"
#include "net/xdp/maps.h"

namespace shardclock::xdp {

inline bool operator<(const Endpoint& a, const Endpoint& b) {
  return std::tie(a.address[0], a.address[1], a.port) < std::tie(b.address[0], b.address[1], b.port);
}

using Endpoints = std::map<Endpoint, Binding>;

class Interface {
 public:
  // Throws SystemError unless it exists and carries Ethernet frames.
  explicit Interface(const std::string& name);

  const std::string& name() const { return name_; }
  int index() const { return index_; }
  bool exists() const;

  // The addresses of the interface and of its VLANs that are among `listening`, or under a wildcard there.
  // Those of other interfaces are left to the kernel: the way back from them may not be the way that a frame came.
  Endpoints endpoints(std::span<const Address> listening) const;

  // Sleeps until a link or an address of the host may have changed, or until `stop` is readable.
  void wait_for_change(int stop) const;

 private:
  std::string name_;
  int index_;
  Descriptor changes_;
};

}  // namespace shardclock::xdp
