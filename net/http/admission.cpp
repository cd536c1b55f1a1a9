#include "net/http/admission.h"

#include <sys/resource.h>

#include <algorithm>
#include <cstring>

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

size_t affordable_connections(size_t wanted) {
  // For the record, reloads, upstreams, etcd and the admin port's connections.
  constexpr size_t kSpare = 256;
  const std::filesystem::directory_iterator in_use("/proc/self/fd");
  const size_t reserved = std::distance(begin(in_use), end(in_use)) + kSpare;
  rlimit limit{};
  checked(getrlimit(RLIMIT_NOFILE, &limit), "getrlimit");
  limit.rlim_cur = std::clamp<rlim_t>(wanted + reserved, limit.rlim_cur, limit.rlim_max);
  checked(setrlimit(RLIMIT_NOFILE, &limit), "setrlimit");
  if (limit.rlim_cur <= reserved) {
    throw_errno(EMFILE, "no descriptors are left for connections",
                "raise `ulimit -n` or LimitNOFILE above " + std::to_string(reserved));
  }
  return std::min<size_t>(wanted, limit.rlim_cur - reserved);
}

Admission::Admission(size_t limit, size_t network_limit, std::vector<Address> trusted_proxies)
    : network_limit_(network_limit), trusted_proxies_(std::move(trusted_proxies)) {
  counters_.limit.set(limit);
}

// Loopback is exempt from every limit by address, so believing it can only make them stricter.
bool Admission::trusts(const Address& address) const {
  return address.source().loopback || std::any_of(trusted_proxies_.begin(), trusted_proxies_.end(),
                                                  [&](const Address& proxy) { return same_host(proxy, address); });
}

std::optional<Source> Admission::identify(const Address& peer, std::string_view forwarded_for) const {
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

bool Admission::enter(Source source) {
  const auto held = open_by_network_.find(source.network);
  const bool network_full = !source.loopback && held != open_by_network_.end() && held->second >= network_limit_;
  if (network_full || full()) {
    counters_.count(network_full ? Refusal::network_full : Refusal::full);
    return false;
  }
  ++open_by_network_[source.network];
  counters_.open.add();
  return true;
}

void Admission::leave(Source source) {
  if (--open_by_network_[source.network] == 0) open_by_network_.erase(source.network);
  counters_.open.set(counters_.open.get() - 1);
}

}  // namespace shardclock
