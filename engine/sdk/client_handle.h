// What the C API's client is inside, for the parts of the library that build on it.
#pragma once

#include <shardclock/client.h>

#include "engine/sync/client.h"

struct shardclock_client : shardclock::sync::Client {
  using Client::Client;
};

namespace shardclock {

// Fills in the defaults, a random seed among them. Empty if a field is out of range.
std::optional<sync::ClientOptions> client_options(const shardclock_client_config& config);

}  // namespace shardclock
