#include "engine/shm/segment.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cstdio>

#include "engine/shm/clock_segment.h"
#include "engine/time/host_clock.h"

namespace shardclock {
namespace {

[[noreturn]] void refuse(int code, const std::string& path, const std::string& fault) {
  throw SystemError(code, path + " " + fault + "; check the run directory's name, or stop the daemon, remove that " +
                              "file and start it again");
}

std::shared_ptr<void> map(const Descriptor& file, size_t size, int protection, const std::string& path) {
  void* memory = mmap(nullptr, size, protection, MAP_SHARED | MAP_POPULATE, file.get(), 0);
  if (memory == MAP_FAILED) throw_errno(errno, "cannot map " + path);
  return {memory, [size](void* mapped) { munmap(mapped, size); }};
}

// The size is checked before mapping, because touching a page past the end of a file is SIGBUS.
std::shared_ptr<void> map_existing(int directory, const std::string& path, const SegmentFormat& format, bool writable) {
  // O_NONBLOCK, so that a pipe of that name cannot hang the caller.
  const Descriptor file(
      openat(directory, format.name, (writable ? O_RDWR : O_RDONLY) | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  if (!file) throw_errno(errno, "cannot open " + path, errno == ENOENT ? "is `shardclock serve` running?" : "");
  struct stat status {};
  struct stat parent {};
  checked(fstat(file.get(), &status), "fstat");
  checked(fstat(directory, &parent), "fstat");
  if (!S_ISREG(status.st_mode)) refuse(EPROTO, path, "is not a regular file");
  if ((status.st_mode & (S_IWGRP | S_IWOTH)) != 0) refuse(EPERM, path, "is writable by its group or the world");
  if (status.st_uid != parent.st_uid) refuse(EPERM, path, "is not owned by its directory's owner");
  SegmentHeader header;
  if (pread(file.get(), &header, sizeof header, 0) < 0) throw_errno(errno, "cannot read " + path);
  check_segment(header, status.st_size, format, read_boot_id(), path);
  return map(file, format.size, writable ? PROT_READ | PROT_WRITE : PROT_READ, path);
}

// Built under another name, so that no reader sees it half made. Its blocks are allocated first, because a full disk
// would otherwise show as SIGBUS on some later write.
std::shared_ptr<void> create(int directory, const std::string& path, const SegmentFormat& format) {
  const std::string draft = std::string(format.name) + ".new";
  unlinkat(directory, draft.c_str(), 0);
  const Descriptor file(openat(directory, draft.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (const int error = file ? posix_fallocate(file.get(), 0, format.size) : errno) {
    unlinkat(directory, draft.c_str(), 0);
    throw_errno(error, "cannot create " + path, "free some space there, or choose another --run-dir");
  }
  std::shared_ptr<void> memory = map(file, format.size, PROT_READ | PROT_WRITE, path);
  format.construct(memory.get());
  *static_cast<SegmentHeader*>(memory.get()) = {format.magic, format.version, format.size, read_boot_id()};
  // On a disk, a name that outlived a power cut without its header would stop the next start.
  if (fchmod(file.get(), 0644) != 0 || fsync(file.get()) != 0 ||
      renameat(directory, draft.c_str(), directory, format.name) != 0) {
    throw_errno(errno, "cannot create " + path);
  }
  return memory;
}

}  // namespace

void check_segment(const SegmentHeader& header, uint64_t file_size, const SegmentFormat& format, const BootId& boot,
                   const std::string& path) {
  const std::string too_short =
      "is too short (" + std::to_string(file_size) + " of " + std::to_string(format.size) + " bytes)";
  if (file_size < sizeof header) refuse(EPROTO, path, too_short);
  if (header.magic != format.magic) refuse(EPROTO, path, "is not a shardclock segment");
  if (header.boot != boot) throw SystemError(ESTALE, path + " is from an earlier boot; start `shardclock serve`");
  if (header.version != format.version) {
    throw SystemError(EPROTO, path + " has format version " + std::to_string(header.version) + ", and this release " +
                                  "reads version " + std::to_string(format.version) + "; use the daemon's release");
  }
  if (file_size < format.size) refuse(EPROTO, path, too_short);
}

std::shared_ptr<void> map_for_reading(const Path& run_dir, const SegmentFormat& format) {
  if (access(run_dir.c_str(), F_OK) != 0 && errno == ENOENT) {
    throw SystemError(ENOENT,
                      "the run directory " + run_dir.string() + " does not exist; is `shardclock serve` running?");
  }
  return map_existing(open_trusted_directory(run_dir, "run directory").get(), run_dir / format.name, format, false);
}

std::shared_ptr<void> map_for_writing(const OwnedDirectory& run_dir, const SegmentFormat& format) {
  const std::string path = run_dir.path() / format.name;
  try {
    return map_existing(run_dir.fd(), path, format, true);
  } catch (const SystemError& error) {
    // One from an earlier boot can be replaced: every reader refuses it, so none has it mapped.
    if (error.code() != ENOENT && error.code() != ESTALE) throw;
  }
  return create(run_dir.fd(), path, format);
}

Path find_run_dir(const Path& run_dir) {
  if (!run_dir.empty()) return run_dir;
  std::string tried;
  for (const Path& dir : run_dirs_to_try()) {
    if (access((dir / ClockSegment::kName).c_str(), F_OK) == 0 || errno != ENOENT) return dir;
    tried += (tried.empty() ? "" : " or ") + dir.string();
  }
  throw SystemError(ENOENT, "there is no clock in " + tried + "; start `shardclock serve`, or name its run directory");
}

}  // namespace shardclock
