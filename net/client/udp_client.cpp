#include "net/client/udp_client.h"

#include <stdexcept>

namespace shardclock {
namespace {

// A system may time its sleep by a clock that counts whole seconds, at each end.
constexpr Nanos kSleepCountError = 2 * kSecond;
// A smaller change of the time asleep is only a better measurement of it.
constexpr Nanos kShortestSleep = kMillisecond;
// A smaller gain of the wall clock may be a slew, or a wait between reading the two clocks.
constexpr Nanos kLeastWallJump = 100 * kMillisecond;
// A look-up wakes nobody when it ends, so a wait looks at it this often.
constexpr Nanos kLookupCheckPeriod = 2 * kMillisecond;
// A flood cannot hold up the frame.
constexpr int kMostDatagramsInAnUpdate = 256;

size_t checked_count(const std::vector<std::string>& servers) {
  if (servers.empty() || servers.size() > sync::kMaxServers) {
    throw std::invalid_argument("a client needs from 1 to " + std::to_string(sync::kMaxServers) + " servers");
  }
  return servers.size();
}

sync::ClientOptions options_for(size_t servers, shardclock_client_config config) {
  config.servers = static_cast<uint32_t>(servers);
  const std::optional<sync::ClientOptions> options = client_options(config);
  if (!options) throw std::invalid_argument("a field of the client's configuration is out of range");
  return *options;
}

Nanos read_wall_lead() { return udp::wall_now().ns - udp::local_now().ns; }

}  // namespace

UdpClient::UdpClient(const std::vector<std::string>& servers, shardclock_client_config config, udp::FindAddresses find)
    : find_(find),
      client_(options_for(checked_count(servers), config)),
      routes_(routes_to(servers)),
      time_asleep_(udp::time_asleep()),
      wall_lead_(read_wall_lead()) {
  while (std::none_of(routes_.begin(), routes_.end(), [](const udp::Route& route) { return route.has_addresses(); })) {
    if (!is_looking_up()) throw std::invalid_argument(failure(0));
    receiver_.wait(kLookupCheckPeriod);
    collect_lookups();
  }
}

std::vector<udp::Route> UdpClient::routes_to(const std::vector<std::string>& servers) {
  std::vector<udp::Route> routes;
  routes.reserve(checked_count(servers));
  for (const std::string& server : servers) routes.emplace_back(server, receiver_, find_);
  return routes;
}

void UdpClient::replace_servers(const std::vector<std::string>& servers) {
  std::vector<udp::Route> routes = routes_to(servers);
  client_.replace_servers(routes.size());
  routes_ = std::move(routes);
}

void UdpClient::wait_for_every_name() {
  for (; is_looking_up(); collect_lookups()) receiver_.wait(kLookupCheckPeriod);
}

void UdpClient::collect_lookups() {
  for (size_t server = 0; server < std::min(routes_.size(), client_.server_count()); ++server) {
    if (routes_[server].collect_lookup()) client_.start_burst(server);
  }
}

bool UdpClient::is_looking_up() const {
  return std::any_of(routes_.begin(), routes_.end(), [](const udp::Route& route) { return route.is_looking_up(); });
}

int UdpClient::update(Nanos longest_wait) {
  const HostTime deadline = udp::local_now() + std::clamp<Nanos>(longest_wait, 0, kDay);
  for (int accepted = 0;;) {
    while (send_next()) continue;
    for (int taken = 0; taken < kMostDatagramsInAnUpdate; ++taken) {
      const std::optional<sync::Receipt> receipt = receive_next();
      if (!receipt) break;
      if (receipt->outcome == sync::Outcome::accepted) ++accepted;
    }
    if (accepted > 0 || udp::local_now() >= deadline) return accepted;
    wait_until(std::min(deadline, client_.next_poll()));
  }
}

bool UdpClient::send_next() {
  watch_for_sleep();
  collect_lookups();
  const HostTime now = udp::local_now();
  const std::optional<sync::Request> request = client_.poll(now);
  // The game can reach the client, and may have given it more servers than there are routes.
  if (request && request->server < routes_.size()) routes_[request->server].send(request->bytes, now);
  return request.has_value();
}

std::optional<sync::Receipt> UdpClient::receive_next() {
  const std::optional<udp::Datagram> datagram = receiver_.receive();
  if (!datagram) return std::nullopt;
  const sync::Receipt receipt =
      client_.receive({datagram->bytes.data(), datagram->size}, datagram->earliest, datagram->latest);
  if (receipt.outcome == sync::Outcome::accepted && receipt.server < routes_.size()) {
    routes_[receipt.server].note_reply(datagram->from);
  }
  return receipt;
}

void UdpClient::wait_until(HostTime deadline) {
  const Nanos length = deadline - udp::local_now();
  receiver_.wait(is_looking_up() ? std::min(length, kLookupCheckPeriod) : length);
}

bool UdpClient::has_slept() const { return udp::time_asleep() - time_asleep_ > kShortestSleep; }

void UdpClient::watch_for_sleep() {
  if (has_slept()) client_.doubt_clock(kSleepCountError, kSleepCountError);
  time_asleep_ = udp::time_asleep();
  // Either the wall clock was set, or it has counted a pause that the local clock missed.
  const Nanos lead = read_wall_lead(), gain = lead - wall_lead_;
  if (gain > kLeastWallJump) client_.doubt_clock(0, gain + kSleepCountError);
  wall_lead_ = lead;
}

shardclock_state UdpClient::read(shardclock_client_reading& reading) const {
  const shardclock_state state = shardclock_client_read(&client_, udp::local_now().ns, &reading);
  if (state == SHARDCLOCK_UNSYNCED || !has_slept()) return state;
  // The next update will tell the client.
  reading.earliest_ns -= kSleepCountError;
  reading.latest_ns += kSleepCountError;
  reading.state = SHARDCLOCK_HOLDOVER;
  return SHARDCLOCK_HOLDOVER;
}

}  // namespace shardclock
