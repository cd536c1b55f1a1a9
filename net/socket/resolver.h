// Keeps the addresses of a few names at hand, so that nothing else waits for DNS.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/time/time.h"
#include "net/socket/address.h"
#include "net/socket/host_port.h"

namespace shardclock {

// Every address of a name, from the system's resolver. It blocks, and throws UnknownHost.
std::vector<Address> look_up_host(const HostPort& name);

// Any thread may call it. No call waits for DNS, and neither does the destructor.
class Resolver {
 public:
  using LookUp = std::function<std::vector<Address>(const HostPort&)>;
  static constexpr Nanos kPeriod = 5 * kSecond;

  explicit Resolver(LookUp look_up = look_up_host, Nanos period = kPeriod);
  Resolver(const Resolver&) = delete;
  Resolver& operator=(const Resolver&) = delete;
  ~Resolver();

  // Replaces the set of names, each HOST or HOST:PORT. A numeric one is known on return, and the others are looked up
  // now and then once a period. A name that fails keeps its last addresses.
  void want(std::vector<std::string> host_ports, uint16_t default_port);
  // IPv4 if the name has it. The choice stands for as long as the name has that address.
  std::optional<Address> find(const std::string& host_port) const;
  std::vector<Address> find_all(const std::string& host_port) const;
  // The cause, for each name that is malformed or whose last lookup failed.
  std::map<std::string, std::string> failures() const;

 private:
  struct Table;
  std::shared_ptr<Table> table_;  // Shared with the names' threads, which may outlive this.
};

}  // namespace shardclock
