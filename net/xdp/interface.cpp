#include "net/xdp/interface.h"

#include <ifaddrs.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <netpacket/packet.h>
#include <poll.h>

#include <memory>
#include <vector>

namespace shardclock::xdp {
namespace {

struct HostAddress {
  std::string device;
  Address address;
  uint32_t broadcast = 0;
};

struct HostNetwork {
  std::map<int, std::string> devices;
  std::map<std::string, uint64_t> macs;  // Of Ethernet devices alone.
  std::vector<HostAddress> addresses;
};

uint32_t subnet_broadcast(const ifaddrs& entry) {
  const auto word = [](const sockaddr* address) {
    return reinterpret_cast<const sockaddr_in*>(address)->sin_addr.s_addr;
  };
  const uint32_t host_bits = ~word(entry.ifa_netmask);
  return ntohl(host_bits) > 1 ? word(entry.ifa_addr) | host_bits : 0;  // A /31 or /32 has none.
}

HostNetwork read_host_network() {
  ifaddrs* first = nullptr;
  checked(getifaddrs(&first), "cannot list the host's addresses");
  const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> list(first, freeifaddrs);
  HostNetwork host;
  for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
    if (entry->ifa_addr == nullptr) continue;
    const std::string label = entry->ifa_name, device = label.substr(0, label.find(':'));
    if (entry->ifa_addr->sa_family == AF_INET) {
      host.addresses.push_back(
          {device, {.v4 = *reinterpret_cast<const sockaddr_in*>(entry->ifa_addr)}, subnet_broadcast(*entry)});
    } else if (entry->ifa_addr->sa_family == AF_INET6) {
      host.addresses.push_back({device, {.v6 = *reinterpret_cast<const sockaddr_in6*>(entry->ifa_addr)}});
    } else if (entry->ifa_addr->sa_family == AF_PACKET) {
      const auto& link = *reinterpret_cast<const sockaddr_ll*>(entry->ifa_addr);
      host.devices[link.sll_ifindex] = device;
      if (link.sll_hatype == ARPHRD_ETHER) std::memcpy(&host.macs[device], link.sll_addr, 6);
    }
  }
  return host;
}

// The list includes IPv6 addresses that are still tentative, or that another host turned out to have.
bool can_bind(const Address& address) {
  const Descriptor probe(checked(socket(address.any.sa_family, SOCK_DGRAM | SOCK_CLOEXEC, 0), "cannot open a socket"));
  return bind(probe.get(), &address.any, address.size()) == 0;
}

bool covers(const Address& listening, const Address& own) {
  if (listening.is_v6() != own.is_v6()) return false;
  if (listening.is_wildcard()) return true;
  if (!own.is_v6()) return listening.v4.sin_addr.s_addr == own.v4.sin_addr.s_addr;
  return IN6_ARE_ADDR_EQUAL(&listening.v6.sin6_addr, &own.v6.sin6_addr) &&
         listening.v6.sin6_scope_id == own.v6.sin6_scope_id;
}

Endpoint endpoint(const Address& address, uint16_t port) {
  return address.is_v6() ? Endpoint::ipv6(address.v6.sin6_addr.s6_addr, htons(port))
                         : Endpoint::ipv4(address.v4.sin_addr.s_addr, htons(port));
}

}  // namespace

Interface::Interface(const std::string& name)
    : name_(name),
      index_(static_cast<int>(if_nametoindex(name.c_str()))),
      changes_(checked(socket(AF_NETLINK, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC, NETLINK_ROUTE),
                       "--xdp cannot open a netlink socket to follow the host's addresses")) {
  if (index_ == 0) throw_errno(ENODEV, "cannot use XDP on " + name, "give --xdp a name that `ip link` lists");
  const sockaddr_nl groups{.nl_family = AF_NETLINK, .nl_groups = RTMGRP_LINK | RTMGRP_IPV4_IFADDR | RTMGRP_IPV6_IFADDR};
  checked(bind(changes_.get(), reinterpret_cast<const sockaddr*>(&groups), sizeof groups), "cannot follow addresses");
  if (HostNetwork host = read_host_network(); !host.macs.contains(host.devices[index_])) {
    throw SystemError(EINVAL, "cannot use XDP on " + name +
                                  ": it is not an Ethernet interface; name the card that players' packets arrive on");
  }
}

bool Interface::exists() const { return read_host_network().devices.contains(index_); }

Endpoints Interface::endpoints(std::span<const Address> listening) const {
  HostNetwork host = read_host_network();
  const std::string& device = host.devices[index_];
  const uint64_t mac = host.macs[device];
  Endpoints found;
  for (const HostAddress& own : host.addresses) {
    // A VLAN has its parent's hardware address.
    if (mac == 0 || host.macs[own.device] != mac || !can_bind(own.address)) continue;
    for (const Address& address : listening) {
      if (!covers(address, own.address) || found.size() == kMaxEndpoints) continue;
      // An address that a VLAN shares with its parent, as link-local ones are, needs the tag too.
      Binding& binding = found[endpoint(own.address, address.port())];
      binding = {mac, own.broadcast, binding.needs_tag != 0 || own.device != device};
    }
  }
  return found;
}

void Interface::wait_for_change(int stop) const {
  pollfd events[] = {{.fd = changes_.get(), .events = POLLIN}, {.fd = stop, .events = POLLIN}};
  poll(events, std::size(events), -1);
  // What the messages say does not matter, nor whether some were lost: the caller reads everything again.
  while (recv(changes_.get(), nullptr, 0, 0) >= 0 || errno == ENOBUFS) {
  }
}

}  // namespace shardclock::xdp
