// The client over real sockets and the system's clock.
#pragma once

#include "engine/sdk/client_handle.h"
#include "engine/time/stamp_converter.h"
#include "net/client/sockets.h"

namespace shardclock {

class UdpClient {
 public:
  // Throws, naming the cause. `config.servers` is ignored.
  UdpClient(const std::vector<std::string>& servers, shardclock_client_config config);

  // Sends one request if one is due, and says whether it did.
  bool send_next();
  // Takes one datagram if one has come.
  std::optional<sync::Receipt> receive_next();
  // Until a datagram or a signal comes, at the most.
  void wait_until(HostTime deadline) { sockets_.wait(deadline - udp::local_now()); }

  shardclock_client& client() { return client_; }
  const shardclock_client& client() const { return client_; }
  // The system's code for why the last request was not sent, or 0.
  int send_error() const { return send_error_; }

 private:
  struct Route {
    std::vector<udp::Endpoint> endpoints;
    size_t current = 0;
    int unanswered = 0;
  };

  udp::Sockets sockets_;
  shardclock_client client_;
  std::vector<Route> routes_;
  StampConverter<HostTime> stamps_;
  Nanos wall_lead_;  // Wall time less local time, when the sockets were last empty.
  int send_error_ = 0;
};

}  // namespace shardclock
