// Where the daemon keeps its files, and who may write there. Everything here throws SystemError.
#pragma once

#include <filesystem>
#include <vector>

#include "engine/os/descriptor.h"

namespace shardclock {

using Path = std::filesystem::path;

// The daemon's defaults: the system's directories for root, and XDG's for anyone else.
Path default_run_dir();
Path default_state_dir();

// Where a reader looks when no directory is named, in order.
std::vector<Path> run_dirs_to_try();

// Opens a directory that nobody but its owner can write to. `role` names it in errors, as in "run directory".
Descriptor open_trusted_directory(const Path& path, const std::string& role);

// A directory of the daemon's own: created if missing, and locked against a second daemon.
class OwnedDirectory {
 public:
  // `kind` is "run" or "state". The two locks differ, so one directory may serve as both.
  OwnedDirectory(Path path, const std::string& kind);

  const Path& path() const { return path_; }
  int fd() const { return directory_.get(); }
  // Whether its path still leads to this directory, and to its lock.
  bool is_in_place() const;

 private:
  Path path_;
  std::string lock_name_;
  Descriptor directory_;
  Descriptor lock_;
};

}  // namespace shardclock
