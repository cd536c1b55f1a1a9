// The key file: one cluster key a line. The first signs, and all are accepted. No error ever quotes the file.
#pragma once

#include <vector>

#include "engine/keys/key_text.h"
#include "engine/os/directories.h"

namespace shardclock {

// From one to KeyRing::kCapacity keys, with different ids.
using ClusterKeys = std::vector<NumberedKey>;

// Whether it is a time as format_time() writes UTC. Such texts sort in the order of their times.
bool is_utc_text(std::string_view text);

// `name` stands for the file in errors.
ClusterKeys parse_key_file(std::string_view text, const std::string& name);
std::string format_key_file(const ClusterKeys& keys);
ClusterKeys read_cluster_keys(const Path& path);

KeyRing key_ring(const ClusterKeys& keys);
inline KeyRing read_key_file(const Path& path) { return key_ring(read_cluster_keys(path)); }
// "key 2 signs; also accepted: 1"
std::string describe(const KeyRing& ring);

NumberedKey random_key(uint8_t id);
// With mode 0600, and never over an existing file.
void create_key_file(const Path& path, const ClusterKeys& keys);
// At once or not at all. The file keeps its owner and mode, so that the daemon can still read it.
void replace_key_file(const Path& path, const ClusterKeys& keys);
// Whether users outside its owner and group have any access.
bool open_to_others(const Path& path);

}  // namespace shardclock
