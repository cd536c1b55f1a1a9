// The three steps of a key rotation. Every host takes one before any takes the next, so that no host or login server
// ever signs with a key that another host lacks. A step out of turn throws std::runtime_error and says which is due.
#pragma once

#include "engine/keys/key_file.h"

namespace shardclock {

// A new key, which is accepted but does not sign.
void add_key(ClusterKeys& keys);
// The new key signs, and the old ones are still accepted.
void promote_key(ClusterKeys& keys);
// Removes the keys that are older than the one that signs.
void retire_keys(ClusterKeys& keys);

}  // namespace shardclock
