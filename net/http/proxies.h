// Whose address counts behind a reverse proxy.
#pragma once

#include <optional>
#include <vector>

#include "net/socket/address.h"

namespace shardclock {

class TrustedProxies {
 public:
  explicit TrustedProxies(std::vector<Address> proxies) : proxies_(std::move(proxies)) {}

  // Who a connection counts against. For a trusted proxy that is the last address in its X-Forwarded-For that is not
  // another trusted proxy: anything before that is the client's own claim. Nothing if that entry is no IP address.
  std::optional<Source> identify(const Address& peer, std::string_view forwarded_for) const;

 private:
  bool trusts(const Address& address) const;

  std::vector<Address> proxies_;
};

}  // namespace shardclock
