// What the commands that read a run directory share.
#pragma once

#include "engine/os/directories.h"
#include "tools/shardclock/command.h"

namespace shardclock {

inline void declare_run_dir(Arguments& arguments, Path& run_dir) {
  arguments.option("--run-dir", "DIR", "The daemon's run directory ($SHARDCLOCK_RUN_DIR, or the system's, or your own)",
                   [&](const std::string& text) { run_dir = text; });
}

}  // namespace shardclock
