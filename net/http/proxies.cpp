#include "net/http/proxies.h"

#include <algorithm>

#include "engine/text/trim.h"
#include "net/socket/host_port.h"

namespace shardclock {
namespace {

// Proxies write an address bare or with its port. A name is never looked up.
std::optional<Address> parse_hop(std::string_view text) {
  const std::optional<HostPort> hop = split_host_port(trim(text), 0);
  return hop ? Address::from_ip(hop->host, hop->port) : std::nullopt;
}

// A source names an IPv4 host whole, also one mapped into IPv6, but only the first half of an IPv6 one.
bool same_host(const Address& a, const Address& b) {
  if (a.is_v6() && b.is_v6()) return IN6_ARE_ADDR_EQUAL(&a.v6.sin6_addr, &b.v6.sin6_addr);
  return a.source().network == b.source().network;
}

}  // namespace

// Loopback is exempt from every limit by address, so believing it can only make them stricter.
bool TrustedProxies::trusts(const Address& address) const {
  return address.source().loopback ||
         std::any_of(proxies_.begin(), proxies_.end(), [&](const Address& proxy) { return same_host(proxy, address); });
}

std::optional<Source> TrustedProxies::identify(const Address& peer, std::string_view forwarded_for) const {
  Address hop = peer;
  while (trusts(hop) && !forwarded_for.empty()) {
    const size_t comma = forwarded_for.rfind(',');
    const std::optional<Address> before = parse_hop(forwarded_for.substr(comma + 1));
    if (!before) return std::nullopt;
    hop = *before;
    forwarded_for = forwarded_for.substr(0, comma == forwarded_for.npos ? 0 : comma);
  }
  // A proxy speaks for many, so until it names a player it is as free as this host is.
  Source source = hop.source();
  source.loopback = trusts(hop);
  return source;
}

}  // namespace shardclock
