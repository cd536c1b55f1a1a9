// Which of the server's addresses XDP on one device can answer for.
//
// They are those of every device that the device's frames go up to: its bridge or bond, the VLANs and macvlans on any
// of these, and so on. Other addresses are left to the kernel, since the way back from them may not be the way that a
// frame came.
#pragma once

#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "net/xdp/advice.h"
#include "net/xdp/card.h"
#include "net/xdp/frame.h"
#include "net/xdp/maps.h"

namespace shardclock::xdp {

inline bool operator<(const Endpoint& a, const Endpoint& b) {
  return std::tie(a.address[0], a.address[1], a.port) < std::tie(b.address[0], b.address[1], b.port);
}

using Endpoints = std::map<Endpoint, Binding>;

struct Coverage {
  Endpoints endpoints;
  // Those that players' requests will reach, as text. It leaves out the link-local ones under a wildcard.
  std::vector<std::string> answered;
  // Why others will not. There is always a reason if `answered` is empty.
  std::vector<Advice> gaps;
  // No address is above the device, and no wildcard could bring one.
  bool hopeless = false;

  // The first few of `answered`.
  std::string summary() const;
};

// `cards` is read_cards() of the device.
Coverage find_coverage(const HostNetwork& host, int index, std::span<const Card> cards, Mode mode,
                       std::span<const Address> listening);

}  // namespace shardclock::xdp
