#include "engine/os/disk.h"

#include <fcntl.h>

#include <cstdio>
#include <tuple>

namespace shardclock {
namespace {

// A file has room for this many times its size, so that it can still grow when the disk is full.
constexpr size_t kRoomToGrow = 2;

bool is_lack_of_space(int code) { return code == ENOSPC || code == EDQUOT; }

[[noreturn]] void throw_write_error(int code, const std::string& path) {
  throw_errno(code, "cannot write " + path, is_lack_of_space(code) ? "free some space on its disk" : "");
}

// Leaves the file with exactly these contents, durably.
void fill_file(const Descriptor& file, std::string_view bytes, const std::string& path) {
  if (!file) throw_write_error(errno, path);
  const off_t size = std::ssize(bytes);
  while (!bytes.empty()) {
    const ssize_t written = ::write(file.get(), bytes.data(), bytes.size());
    if (written < 0) throw_write_error(errno, path);
    bytes.remove_prefix(written);
  }
  // Only a longer file is cut, because that also gives up the space that is reserved past its end.
  const bool is_longer = lseek(file.get(), 0, SEEK_END) > size;
  if ((is_longer && ftruncate(file.get(), size) != 0) || fsync(file.get()) != 0) throw_write_error(errno, path);
}

}  // namespace

void Disk::replace(const std::string& name, std::string_view bytes) {
  const std::string draft = name + ".new", spare = name + ".spare";
  try {
    write(draft, bytes);
    rename(draft, name);
  } catch (const SystemError& error) {
    if (!is_lack_of_space(error.code())) throw;
    // Until the last exchange is durable, the spare may be the file that a crash would leave under `name`.
    sync_names();
    try {
      overwrite(spare, bytes);
      exchange(spare, name);
    } catch (const SystemError& next) {
      // With no spare, or no way to exchange names, it is the lack of space that the operator has to mend.
      throw next.code() == ENOENT || next.code() == EINVAL ? error : next;
    }
    lack_of_space_ = error.what();
  }
  sync_names();
  // An exchange makes the file the next spare, so both need the room.
  for (const std::string& file : {spare, name}) reserve(file, kRoomToGrow * bytes.size());
}

std::optional<std::string> DirectoryDisk::read(const std::string& name) {
  const Descriptor file(openat(directory_, name.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (!file && errno == ENOENT) return std::nullopt;
  if (!file) throw_errno(errno, "cannot read " + path_of(name));
  std::string bytes(kMaxFileSize, '\0');
  const ssize_t size = ::read(file.get(), bytes.data(), bytes.size());
  if (size < 0) throw_errno(errno, "cannot read " + path_of(name));
  bytes.resize(size);
  return bytes;
}

Descriptor DirectoryDisk::open_to_write(const std::string& name, int flags) const {
  return Descriptor(openat(directory_, name.c_str(), flags | O_WRONLY | O_NOFOLLOW | O_CLOEXEC, 0644));
}

void DirectoryDisk::write(const std::string& name, std::string_view bytes) {
  const std::string path = path_of(name);
  fill_file(open_to_write(name, O_CREAT | O_TRUNC), bytes, path);
}

void DirectoryDisk::overwrite(const std::string& name, std::string_view bytes) {
  const std::string path = path_of(name);
  fill_file(open_to_write(name, 0), bytes, path);
}

void DirectoryDisk::reserve(const std::string& name, size_t size) {
  const Descriptor file = open_to_write(name, O_CREAT | O_NONBLOCK);
  if (file) std::ignore = fallocate(file.get(), FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(size));
}

void DirectoryDisk::rename(const std::string& from, const std::string& to) {
  if (renameat(directory_, from.c_str(), directory_, to.c_str()) != 0) throw_write_error(errno, path_of(to));
}

void DirectoryDisk::exchange(const std::string& from, const std::string& to) {
  if (renameat2(directory_, from.c_str(), directory_, to.c_str(), RENAME_EXCHANGE) == 0) return;
  if (errno != ENOENT) throw_write_error(errno, path_of(to));
  rename(from, to);
}

void DirectoryDisk::sync_names() {
  const Descriptor directory(openat(directory_, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!directory || fsync(directory.get()) != 0) throw_write_error(errno, path_);
}

}  // namespace shardclock
