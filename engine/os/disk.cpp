#include "engine/os/disk.h"

#include <fcntl.h>

#include <cstdio>

namespace shardclock {
namespace {

[[noreturn]] void throw_write_error(int code, const std::string& path) {
  throw_errno(code, "cannot write " + path, code == ENOSPC || code == EDQUOT ? "free some space on its disk" : "");
}

}  // namespace

std::optional<std::string> DirectoryDisk::read(const std::string& name) {
  const Descriptor file(openat(directory_.fd(), name.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (!file && errno == ENOENT) return std::nullopt;
  if (!file) throw_errno(errno, "cannot read " + path_of(name));
  std::string bytes(kMaxFileSize, '\0');
  const ssize_t size = ::read(file.get(), bytes.data(), bytes.size());
  if (size < 0) throw_errno(errno, "cannot read " + path_of(name));
  bytes.resize(size);
  return bytes;
}

void DirectoryDisk::write(const std::string& name, std::string_view bytes) {
  const Descriptor file(
      openat(directory_.fd(), name.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0644));
  if (!file) throw_write_error(errno, path_of(name));
  while (!bytes.empty()) {
    const ssize_t written = ::write(file.get(), bytes.data(), bytes.size());
    if (written < 0) throw_write_error(errno, path_of(name));
    bytes.remove_prefix(written);
  }
  if (fsync(file.get()) != 0) throw_write_error(errno, path_of(name));
}

void DirectoryDisk::rename(const std::string& from, const std::string& to) {
  if (renameat(directory_.fd(), from.c_str(), directory_.fd(), to.c_str()) != 0) throw_write_error(errno, path_of(to));
}

void DirectoryDisk::sync_names() {
  const Descriptor directory(openat(directory_.fd(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!directory || fsync(directory.get()) != 0) throw_write_error(errno, directory_.path());
}

}  // namespace shardclock
