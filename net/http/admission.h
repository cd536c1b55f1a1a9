// Who may hold a connection: how many in all, how many from one network, and whose address counts behind a proxy.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "engine/shm/counters.h"
#include "net/socket/address.h"

namespace shardclock {

// Why the server ended a connection.
enum class Refusal : uint8_t { full, network_full, slow, idle, too_large, malformed, flood };
inline constexpr const char* kRefusalNames[] = {"full",      "network_full", "slow", "idle",
                                                "too_large", "malformed",    "flood"};

// One thread writes them, and any may read.
struct ConnectionCounters {
  Counter open;
  Counter limit;
  Counter refused[std::size(kRefusalNames)];

  void count(Refusal refusal) { refused[static_cast<size_t>(refusal)].add(); }
};

// How many connections, up to `wanted`, leave the rest of the daemon all the descriptors that it needs.
// Raises the process's soft limit as far as that takes and the hard limit allows.
size_t affordable_connections(size_t wanted);

class Admission {
 public:
  Admission(size_t limit, size_t network_limit, std::vector<Address> trusted_proxies);

  // Who a connection counts against. For a trusted proxy that is the last address in its X-Forwarded-For that is not
  // another trusted proxy: anything before that is the client's own claim. Nothing if that entry is no IP address.
  std::optional<Source> identify(const Address& peer, std::string_view forwarded_for = {}) const;

  bool full() const { return counters_.open.get() >= counters_.limit.get(); }
  // Every entry that succeeds is followed by one leave().
  bool enter(Source source);
  void leave(Source source);

  ConnectionCounters& counters() { return counters_; }
  const ConnectionCounters& counters() const { return counters_; }

 private:
  bool trusts(const Address& address) const;

  const size_t network_limit_;
  const std::vector<Address> trusted_proxies_;
  std::map<uint64_t, size_t> open_by_network_;  // A tree, because clients choose the keys.
  ConnectionCounters counters_;
};

}  // namespace shardclock
