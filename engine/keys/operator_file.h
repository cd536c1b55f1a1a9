// Files that an operator writes: the key file and the configuration.
#pragma once

#include <string>

#include "engine/os/directories.h"

namespace shardclock {

inline constexpr size_t kMaxOperatorFileSize = 64 * 1024;

// The whole text. `role` names the file in errors, as in "key file". Errors never quote the contents.
std::string read_operator_file(const Path& path, const std::string& role);

}  // namespace shardclock
