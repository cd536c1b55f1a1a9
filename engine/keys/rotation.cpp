#include "engine/keys/rotation.h"

#include <fmt/format.h>

#include <algorithm>

namespace shardclock {
namespace {

constexpr int kIds = 255;

// Ids count from 1 to 255 and then start again, so a newer one is less than half of the way round.
bool is_newer(uint8_t id, uint8_t than) { return id != than && (id - than + kIds) % kIds <= kIds / 2; }

ClusterKeys::iterator find_waiting(ClusterKeys& keys) {
  return std::find_if(keys.begin(), keys.end(), [&](const NumberedKey& key) { return is_newer(key.id, keys[0].id); });
}

}  // namespace

void add_key(ClusterKeys& keys) {
  if (const auto waiting = find_waiting(keys); waiting != keys.end()) {
    throw std::runtime_error(fmt::format("key {} is already waiting; the next step is `rotate promote`", waiting->id));
  }
  if (keys.size() == KeyRing::kCapacity) {
    throw std::runtime_error(fmt::format("a key file holds {} keys at most; `rotate retire` first", keys.size()));
  }
  keys.push_back(random_key(keys[0].id % kIds + 1));
}

void promote_key(ClusterKeys& keys) {
  const auto waiting = find_waiting(keys);
  if (waiting == keys.end()) {
    throw std::runtime_error(fmt::format("key {} signs and no newer one waits; `rotate add` makes one", keys[0].id));
  }
  std::rotate(keys.begin(), waiting, waiting + 1);
}

void retire_keys(ClusterKeys& keys) {
  const uint8_t signer = keys[0].id;
  if (std::erase_if(keys, [&](const NumberedKey& key) { return is_newer(signer, key.id); }) > 0) return;
  throw std::runtime_error(fmt::format("no key is older than key {}, which signs; the next step is `rotate {}`", signer,
                                       keys.size() > 1 ? "promote" : "add"));
}

}  // namespace shardclock
