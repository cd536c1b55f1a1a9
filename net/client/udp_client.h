// The client over real sockets and the system's clock.
#pragma once

#include "engine/sdk/client_handle.h"
#include "net/client/local_clock.h"
#include "net/client/route.h"

namespace shardclock {

class UdpClient {
 public:
  // Waits until one of the names is found. Throws, naming the cause, if none is. `config.servers` is ignored.
  UdpClient(const std::vector<std::string>& servers, shardclock_client_config config,
            udp::FindAddresses find = udp::find_addresses);

  // Does not wait for the names. Throws, and changes nothing, if a server is mistyped.
  void replace_servers(const std::vector<std::string>& servers);
  void wait_for_every_name();

  // Sends and receives until it has accepted a reply or the time is up, and at least once. Returns how many it
  // accepted.
  int update(Nanos longest_wait);

  // The parts of update(). This sends one request if one is due, and says whether it did.
  bool send_next();
  // Takes one datagram if one has come.
  std::optional<sync::Receipt> receive_next();
  // Until a datagram or a signal comes, at the most.
  void wait_until(HostTime deadline);

  // At this moment.
  shardclock_state read(shardclock_client_reading& reading) const;
  shardclock_client& client() { return client_; }
  const shardclock_client& client() const { return client_; }
  // Why a server's name was not found or its last request was not sent; empty if nothing is wrong.
  std::string failure(size_t server) const {
    return server < routes_.size() ? routes_[server].failure() : "no such server";
  }

 private:
  std::vector<udp::Route> routes_to(const std::vector<std::string>& servers);
  void collect_lookups();
  bool is_looking_up() const;
  bool has_slept() const;
  void watch_for_sleep();

  udp::FindAddresses find_;
  udp::Receiver receiver_;
  shardclock_client client_;
  std::vector<udp::Route> routes_;
  // At the last look.
  Nanos time_asleep_;
  Nanos wall_lead_;  // Wall time less local time.
};

}  // namespace shardclock
