#include <shardclock/udp.h>

#include <cstdio>

#include "net/client/udp_client.h"

using namespace shardclock;

struct shardclock_udp : UdpClient {
  using UdpClient::UdpClient;
};

shardclock_udp* shardclock_udp_open(const char* const* servers, uint32_t count, const shardclock_client_config* config,
                                    char* error, size_t error_size) {
  try {
    return new shardclock_udp({servers, servers + count}, config ? *config : shardclock_client_config{});
  } catch (const std::exception& failure) {
    if (error != nullptr) std::snprintf(error, error_size, "%s", failure.what());
    return nullptr;
  }
}

void shardclock_udp_close(shardclock_udp* udp) { delete udp; }

int32_t shardclock_udp_update(shardclock_udp* udp, int64_t wait_ns) {
  constexpr int kMostDatagrams = 256;  // A flood cannot hold up the frame.
  const HostTime deadline = udp::local_now() + std::clamp<Nanos>(wait_ns, 0, kDay);
  for (int32_t accepted = 0;;) {
    // Polling first tells the client how far its clock has been read.
    while (udp->send_next()) continue;
    for (int taken = 0; taken < kMostDatagrams; ++taken) {
      const std::optional<sync::Receipt> receipt = udp->receive_next();
      if (!receipt) break;
      if (receipt->outcome == sync::Outcome::accepted) ++accepted;
    }
    if (accepted > 0 || udp::local_now() >= deadline) return accepted;
    udp->wait_until(std::min(deadline, udp->client().next_poll()));
  }
}

int64_t shardclock_udp_now(const shardclock_udp* udp) {
  return shardclock_client_time(&udp->client(), udp::local_now().ns);
}

shardclock_state shardclock_udp_read(const shardclock_udp* udp, shardclock_client_reading* reading) {
  return shardclock_client_read(&udp->client(), udp::local_now().ns, reading);
}

int64_t shardclock_udp_input_stamp(shardclock_udp* udp) {
  return shardclock_client_input_stamp(&udp->client(), udp::local_now().ns);
}

void shardclock_udp_saw_server_time(shardclock_udp* udp, int64_t shard_ns) {
  shardclock_client_saw_server_time(&udp->client(), shard_ns);
}

shardclock_client* shardclock_udp_client(shardclock_udp* udp) { return &udp->client(); }

int64_t shardclock_udp_clock() { return udp::local_now().ns; }
