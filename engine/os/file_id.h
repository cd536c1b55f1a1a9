// Which file a name or a descriptor refers to. No other file gets the same id while this one is open, mapped or bound.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <optional>
#include <string>

#include "engine/os/descriptor.h"

namespace shardclock {

struct FileId {
  dev_t device = 0;
  ino_t inode = 0;

  static FileId of(int fd) {
    struct stat status {};
    checked(fstat(fd, &status), "fstat");
    return {status.st_dev, status.st_ino};
  }

  // Nothing, if `path` leads to no file.
  static std::optional<FileId> at(const std::string& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) return std::nullopt;
    return FileId{status.st_dev, status.st_ino};
  }

  bool operator==(const FileId&) const = default;
};

}  // namespace shardclock
