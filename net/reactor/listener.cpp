#include "net/reactor/listener.h"

#include <linux/net_tstamp.h>
#include <linux/sock_diag.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <tuple>

namespace shardclock {
namespace {

void set_option(const Descriptor& socket, int level, int option, int value) {
  checked(setsockopt(socket.get(), level, option, &value, sizeof value), "cannot set a socket option");
}

Descriptor open_socket(const Address& address) {
  Descriptor socket(::socket(address.any.sa_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!socket) throw_errno(errno, "cannot listen on " + address.text());
  // Unlike SO_TIMESTAMPNS, this leaves the stamp out when there is none, instead of giving the time of the read.
  set_option(socket, SOL_SOCKET, SO_TIMESTAMPING, SOF_TIMESTAMPING_RX_SOFTWARE | SOF_TIMESTAMPING_SOFTWARE);
  if (setsockopt(socket.get(), SOL_SOCKET, SO_RCVBUFFORCE, &Listener::kReceiveBuffer, sizeof(int)) != 0) {
    set_option(socket, SOL_SOCKET, SO_RCVBUF, Listener::kReceiveBuffer);
  }
  if (address.is_v6()) {
    set_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, 1);
    set_option(socket, IPPROTO_IPV6, IPV6_RECVPKTINFO, address.is_wildcard());
  } else {
    set_option(socket, IPPROTO_IP, IP_PKTINFO, address.is_wildcard());
    // Replies are too small to need fragmenting. Saying so spares the kernel from making an IP id for each.
    set_option(socket, IPPROTO_IP, IP_MTU_DISCOVER, IP_PMTUDISC_PROBE);
  }
  return socket;
}

// A ring is torn down in the background, so the socket of a daemon that was just killed can outlive it for a moment.
void bind_patiently(const Descriptor& socket, const Address& address) {
  constexpr int kPatienceSeconds = 3, kAttemptsPerSecond = 100;
  for (int attempt = 0; bind(socket.get(), &address.any, address.size()) != 0; ++attempt) {
    const int error = errno;
    if (error != EADDRINUSE || attempt == kPatienceSeconds * kAttemptsPerSecond) {
      throw_errno(error, "cannot listen on " + address.text(),
                  error == EADDRINUSE ? "stop the program that has it, or choose another --listen"
                  : error == EACCES   ? "a port below 1024 needs CAP_NET_BIND_SERVICE"
                                      : "give --listen an address of this host");
    }
    if (attempt == 0) {
      spdlog::warn("{} is already in use; waiting up to {} s, in case a daemon that was just killed still has it",
                   address.text(), kPatienceSeconds);
    }
    usleep(1'000'000 / kAttemptsPerSecond);
  }
}

// The first socket binds without SO_REUSEPORT, which fails if anyone has the port, and only then lets the others join.
// With the option from the start, a second daemon would share the port unnoticed and serve another timeline on it.
void open_group(Address address, std::vector<std::vector<Listener>>& reactors) {
  for (std::vector<Listener>& listeners : reactors) {
    const bool first = &listeners == &reactors.front();
    Descriptor socket = open_socket(address);
    if (!first) set_option(socket, SOL_SOCKET, SO_REUSEPORT, 1);
    bind_patiently(socket, address);
    if (first && reactors.size() > 1) set_option(socket, SOL_SOCKET, SO_REUSEPORT, 1);
    address = Address::of(socket.get());
    listeners.push_back({std::move(socket), address});
  }
}

}  // namespace

uint32_t Listener::kernel_drops() const {
  uint32_t memory[SK_MEMINFO_VARS] = {};
  socklen_t size = sizeof memory;
  getsockopt(socket.get(), SOL_SOCKET, SO_MEMINFO, memory, &size);
  return memory[SK_MEMINFO_DROPS];
}

// A connected socket takes datagrams from its peer alone, and this one never sends to itself. A filter would keep them
// out too, but as drops, and those between the last count and the close would be missing from the counters.
void Listener::refuse_new_datagrams() const { std::ignore = connect(socket.get(), &address.any, address.size()); }

std::vector<std::vector<Listener>> open_listeners(const std::vector<Address>& addresses, size_t reactors) {
  std::vector<std::vector<Listener>> listeners(reactors);
  for (const Address& address : addresses) {
    open_group(address, listeners);
    const auto ipv4_twin = [&](const Address& other) { return !other.is_v6() && other.port() == address.port(); };
    if (address.is_v6() && address.is_wildcard() && std::none_of(addresses.begin(), addresses.end(), ipv4_twin)) {
      open_group(Address::parse("0.0.0.0", listeners.front().back().address.port()), listeners);
    }
  }
  return listeners;
}

}  // namespace shardclock
