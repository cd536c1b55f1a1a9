#include "net/xdp/coverage.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

namespace shardclock::xdp {
namespace {

// The program reads one 802.1Q tag. An 802.1ad tag is as far beyond it as two are.
constexpr int kMostTags = 1;
int cost_of_tag(const Device& tagger) { return tagger.service_tags ? kMostTags + 1 : 1; }

// What lies between the XDP program and a device at or above its own.
struct Path {
  int tags = 0;                // On the wire, of frames for this device.
  int tags_below = 0;          // Without the one that this device takes off, if it is a bridge that filters VLANs.
  uint16_t untagged_vlan = 0;  // Of the port that such a bridge was entered by.
  // In balance-alb mode a bond's port keeps its own MAC address, and is asked there in the bond's place.
  uint64_t bond_mac = 0, port_mac = 0;
  std::optional<Advice> blocked;
};

Path up_to_master(const Device& port, const Device& master, Path path) {
  path.tags_below = path.tags;
  path.untagged_vlan = port.untagged_vlan;
  if (master.filters_vlans && port.untagged_vlan != master.untagged_vlan) path.tags += cost_of_tag(master);
  if (master.is_bond()) std::tie(path.bond_mac, path.port_mac) = std::pair(master.mac, port.mac);
  if (port.standby && !path.blocked) {
    path.blocked = {fmt::format("{} takes no frames from {} for now", master.name, port.name)};
  }
  return path;
}

Path up_to_child(const Device& parent, const Device& child, Path path) {
  if (child.kind != "vlan") return path;
  if (!parent.filters_vlans) {
    path.tags += cost_of_tag(child);
  } else {
    path.tags = path.tags_below + (child.vlan == path.untagged_vlan ? 0 : cost_of_tag(child));
  }
  return path;
}

// The devices whose addresses can be asked through `bottom`. Those of a port are not, as its master takes its frames.
std::map<int, Path> find_paths(const HostNetwork& host, int bottom) {
  std::multimap<int, int> children;
  for (const auto& [index, device] : host.devices) children.emplace(device.parent, index);
  std::map<int, Path> paths;
  for (std::vector<std::pair<int, Path>> pending{{bottom, {}}}; !pending.empty();) {
    auto [index, path] = std::move(pending.back());
    pending.pop_back();
    const Device& device = host.devices.at(index);
    if (!device.up && !path.blocked) path.blocked = {device.name + " is down"};
    if (!paths.emplace(index, path).second) continue;
    if (device.master != 0)
      pending.emplace_back(device.master, up_to_master(device, host.devices.at(device.master), path));
    for (auto [child, end] = children.equal_range(index); child != end; ++child) {
      pending.emplace_back(child->second, up_to_child(device, host.devices.at(child->second), path));
    }
  }
  std::erase_if(paths, [&](const auto& entry) { return host.devices.at(entry.first).master != 0; });
  return paths;
}

bool listens_on(const Address& listening, const Address& own) {
  if (listening.is_v6() != own.is_v6()) return false;
  if (listening.is_wildcard()) return true;
  if (!own.is_v6()) return listening.v4.sin_addr.s_addr == own.v4.sin_addr.s_addr;
  return IN6_ARE_ADDR_EQUAL(&listening.v6.sin6_addr, &own.v6.sin6_addr) &&
         listening.v6.sin6_scope_id == own.v6.sin6_scope_id;
}

Address with_port(Address address, uint16_t port) {
  (address.is_v6() ? address.v6.sin6_port : address.v4.sin_port) = htons(port);
  return address;
}

Endpoint endpoint_of(const Address& address) {
  return address.is_v6() ? Endpoint::ipv6(address.v6.sin6_addr.s6_addr, address.v6.sin6_port)
                         : Endpoint::ipv4(address.v4.sin_addr.s_addr, address.v4.sin_port);
}

std::optional<Advice> hidden_tags(std::span<const Card> cards) {
  const auto card = std::find_if(cards.begin(), cards.end(), [](const Card& each) { return each.strips_tags; });
  if (card == cards.end()) return std::nullopt;
  return Advice{fmt::format("{} strips VLAN tags before XDP sees them", card->name),
                fmt::format("run `ethtool -K {} rxvlan off`{}", card->name,
                            card->is_veth() ? ", and `ethtool -K PEER txvlan off` where its peer is" : "")};
}

class CoverageBuilder {
 public:
  // A stacked device has only generic mode's socket buffers, unless it is a bond. The kernel has moved any tag out of
  // such a frame, and puts it back on the reply.
  CoverageBuilder(const Device& bottom, std::span<const Card> cards, Mode mode)
      : kernel_keeps_tag_(mode == Mode::generic && bottom.is_stacked()), hidden_tags_(hidden_tags(cards)) {}

  // `wanted` is whether anybody would miss the address.
  void add(const Address& address, uint32_t broadcast, const Device& owner, const Path& path, bool wanted) {
    std::optional<Advice> gap = path.blocked;
    if (!gap && path.tags > kMostTags) gap = {"XDP reads only one 802.1Q tag, which does not lead to " + owner.name};
    if (!gap && coverage_.endpoints.size() == kMaxEndpoints) {
      gap = {fmt::format("XDP holds only {} pairs of address and port", kMaxEndpoints)};
    }
    if (!gap) {
      const bool needs_tag = path.tags != 0 && !kernel_keeps_tag_;
      // An address that a VLAN shares with its parent, as link-local ones are, needs the tag too.
      Binding& binding = coverage_.endpoints[endpoint_of(address)];
      binding = {owner.mac == path.bond_mac ? path.port_mac : owner.mac, broadcast,
                 binding.needs_tag != 0 || needs_tag};
      if (needs_tag) gap = hidden_tags_;
    }
    if (!wanted) return;
    gap ? add_gap(*gap) : coverage_.answered.push_back(address.text());
  }

  void add_gap(const Advice& gap) {
    if (std::find(coverage_.gaps.begin(), coverage_.gaps.end(), gap) == coverage_.gaps.end())
      coverage_.gaps.push_back(gap);
  }

  Coverage take() { return std::move(coverage_); }

 private:
  bool kernel_keeps_tag_;
  std::optional<Advice> hidden_tags_;
  Coverage coverage_;
};

}  // namespace

std::string Coverage::summary() const {
  constexpr size_t kMostNamed = 6;
  const size_t named = std::min(answered.size(), kMostNamed);
  const std::string first = fmt::to_string(fmt::join(std::span(answered).first(named), ", "));
  return named == answered.size() ? first : fmt::format("{} and {} more", first, answered.size() - named);
}

Coverage find_coverage(const HostNetwork& host, int index, std::span<const Card> cards, Mode mode,
                       std::span<const Address> listening) {
  const Device& bottom = host.devices.at(index);
  const std::map<int, Path> paths = find_paths(host, index);
  CoverageBuilder builder(bottom, cards, mode);
  for (const HostAddress& own : host.addresses) {
    const auto path = paths.find(own.device);
    if (path == paths.end()) continue;
    const bool link_local = own.address.is_v6() && IN6_IS_ADDR_LINKLOCAL(&own.address.v6.sin6_addr);
    for (const Address& address : listening) {
      if (!listens_on(address, own.address)) continue;
      builder.add(with_port(own.address, address.port()), own.broadcast, host.devices.at(own.device), path->second,
                  !link_local || !address.is_wildcard());
    }
  }
  Coverage coverage = builder.take();
  if (coverage.answered.empty() && coverage.gaps.empty()) {
    const auto is_wildcard = [](const Address& address) { return address.is_wildcard(); };
    coverage.hopeless = std::none_of(listening.begin(), listening.end(), is_wildcard);
    coverage.gaps.push_back(
        {fmt::format("no address that players can ask is on {}, or on a bridge, bond or VLAN above it", bottom.name),
         coverage.hopeless ? fmt::format("give --listen an address of {}, or 0.0.0.0 or [::]", bottom.name)
                           : "give --xdp the card that their packets arrive on"});
  }
  if (bottom.master != 0 && host.devices.at(bottom.master).is_bond()) {
    const std::string& bond = host.devices.at(bottom.master).name;
    coverage.gaps.push_back({fmt::format("requests can arrive on any port of {}", bond),
                             fmt::format("give --xdp {} to answer on all of them", bond)});
  }
  return coverage;
}

}  // namespace shardclock::xdp
