#pragma once

#include "tools/shardclock/serve_options.h"

namespace shardclock {

// Reads a TOML file of `serve` options. An error names the file, the line and the cause.
Choices read_config_file(const Path& path);

}  // namespace shardclock
