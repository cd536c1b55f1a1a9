// What a network card's driver says of itself.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "net/xdp/host_network.h"

namespace shardclock::xdp {

struct Card {
  struct Queues {
    uint32_t used = 0;
    uint32_t most = 0;
  };
  struct XdpFeatures {
    bool native = false;
    bool jumbo_frames = false;
    bool transmits = false;  // A veth sets this when its peer has GRO on, or an XDP program.
  };

  std::string name;
  std::string driver;
  uint32_t mtu = 0;
  bool lro = false;
  bool strips_tags = false;
  Queues combined, receive, transmit;
  std::optional<XdpFeatures> xdp;  // Kernels before 6.3 do not tell.

  bool is_veth() const { return driver == "veth"; }
  // A veth accepts a native program even when its peer would drop every reply.
  bool may_lose_native_replies() const { return is_veth() && !(xdp && xdp->transmits); }
};

// What the driver does not tell is left at its default. Throws SystemError.
Card read_card(const std::string& name, int index);

// The cards whose drivers would run a native program for this device: a bond's ports, or else the device itself.
std::vector<Card> read_cards(const HostNetwork& host, int index);

}  // namespace shardclock::xdp
