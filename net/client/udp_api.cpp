#include <shardclock/udp.h>

#include <cstdio>

#include "net/client/udp_client.h"

using namespace shardclock;

struct shardclock_udp : UdpClient {
  using UdpClient::UdpClient;
};

namespace {

// Turns an exception into `failure`, with its text in `error`.
template <class Result, class Action>
Result reporting(char* error, size_t error_size, Result failure, const Action& action) {
  try {
    return action();
  } catch (const std::exception& exception) {
    if (error != nullptr) std::snprintf(error, error_size, "%s", exception.what());
    return failure;
  }
}

}  // namespace

shardclock_udp* shardclock_udp_open(const char* const* servers, uint32_t count, const shardclock_client_config* config,
                                    char* error, size_t error_size) {
  return reporting<shardclock_udp*>(error, error_size, nullptr, [&] {
    return new shardclock_udp({servers, servers + count}, config ? *config : shardclock_client_config{});
  });
}

void shardclock_udp_close(shardclock_udp* udp) { delete udp; }

int32_t shardclock_udp_replace_servers(shardclock_udp* udp, const char* const* servers, uint32_t count, char* error,
                                       size_t error_size) {
  return reporting(error, error_size, -1, [&] {
    udp->replace_servers({servers, servers + count});
    return 0;
  });
}

int32_t shardclock_udp_check_server(const shardclock_udp* udp, uint32_t server, char* error, size_t error_size) {
  return reporting(error, error_size, -1, [&] {
    if (const std::string failure = udp->failure(server); !failure.empty()) throw std::runtime_error(failure);
    return 0;
  });
}

// Short of memory for a socket or a look-up, it tries again at the next request.
int32_t shardclock_udp_update(shardclock_udp* udp, int64_t wait_ns) {
  return reporting(nullptr, 0, 0, [&] { return udp->update(wait_ns); });
}

int64_t shardclock_udp_now(const shardclock_udp* udp) {
  return shardclock_client_time(&udp->client(), udp::local_now().ns);
}

shardclock_state shardclock_udp_read(const shardclock_udp* udp, shardclock_client_reading* reading) {
  return udp->read(*reading);
}

int64_t shardclock_udp_input_stamp(shardclock_udp* udp) {
  return shardclock_client_input_stamp(&udp->client(), udp::local_now().ns);
}

void shardclock_udp_saw_server_time(shardclock_udp* udp, int64_t shard_ns) {
  shardclock_client_saw_server_time(&udp->client(), shard_ns);
}

shardclock_client* shardclock_udp_client(shardclock_udp* udp) { return &udp->client(); }

int64_t shardclock_udp_clock() { return udp::local_now().ns; }
