#include "net/client/udp_client.h"

#include <stdexcept>

namespace shardclock {
namespace {

constexpr int kTriesForEachAddress = 3;

sync::ClientOptions options_for(size_t servers, shardclock_client_config config) {
  if (servers == 0 || servers > sync::kMaxServers) {
    throw std::invalid_argument("a client needs from 1 to " + std::to_string(sync::kMaxServers) + " servers");
  }
  config.servers = static_cast<uint32_t>(servers);
  const std::optional<sync::ClientOptions> options = client_options(config);
  if (!options) throw std::invalid_argument("a field of the client's configuration is out of range");
  return *options;
}

// Never too large: the wall clock is read first.
Nanos wall_lead() {
  const WallTime wall = udp::wall_now();
  return wall.ns - udp::local_now().ns;
}

}  // namespace

UdpClient::UdpClient(const std::vector<std::string>& servers, shardclock_client_config config)
    : client_(options_for(servers.size(), config)), wall_lead_(wall_lead()) {
  for (const std::string& server : servers) routes_.push_back({sockets_.resolve(server, native::kDefaultPort)});
  receive_next();  // Finds the new sockets empty, which their first stamps are measured from.
}

bool UdpClient::send_next() {
  const std::optional<sync::Request> request = client_.poll(udp::local_now());
  if (!request) return false;
  Route& route = routes_[request->server];
  if (route.unanswered++ == kTriesForEachAddress) {
    route.current = (route.current + 1) % route.endpoints.size();
    route.unanswered = 1;
  }
  // A request that cannot be sent is a lost one: the network may be back for the next.
  send_error_ = sockets_.send(route.endpoints[route.current], request->bytes);
  return true;
}

std::optional<sync::Receipt> UdpClient::receive_next() {
  std::array<uint8_t, native::kSize + 1> buffer;  // One more, so that a longer datagram shows as such.
  const std::optional<udp::Datagram> datagram = sockets_.receive(buffer);
  const WallTime wall = udp::wall_now();
  const HostTime now = udp::local_now();
  stamps_.align(wall, now);
  if (!datagram) {
    stamps_.mark_empty();
    const Nanos lead = wall.ns - now.ns;
    if (lead - wall_lead_ > kSecond) client_.resync();  // The local clock may have stood still in a suspend.
    wall_lead_ = lead;
    return std::nullopt;
  }
  // The kernel's stamp leaves out the wait for the next frame.
  const HostTime arrived = datagram->arrived ? stamps_.latest(*datagram->arrived) : now;
  const sync::Receipt receipt = client_.receive({buffer.data(), datagram->size}, arrived, arrived);
  if (receipt.outcome == sync::Outcome::accepted) routes_[receipt.server].unanswered = 0;
  return receipt;
}

}  // namespace shardclock
