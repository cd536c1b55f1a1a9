#include "engine/os/directories.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cstdlib>

#include "engine/os/file_id.h"

namespace shardclock {
namespace {

constexpr const char* kSystemRunDir = "/run/shardclock";
constexpr const char* kSystemStateDir = "/var/lib/shardclock";

Path from_environment(const char* variable) {
  const char* value = secure_getenv(variable);
  return value == nullptr ? "" : value;
}

// The XDG specification says to ignore a relative path.
Path beneath(const char* variable, const char* child) {
  const Path base = from_environment(variable);
  return base.is_absolute() ? base / child : "";
}

Path user_state_dir() {
  const Path xdg = beneath("XDG_STATE_HOME", "shardclock");
  return xdg.empty() ? beneath("HOME", ".local/state/shardclock") : xdg;
}

// Cron and `su` set no XDG_RUNTIME_DIR, and `su` may leave another user's.
std::vector<Path> user_run_dirs() {
  std::vector<Path> dirs;
  const Path xdg = beneath("XDG_RUNTIME_DIR", "shardclock"), state = user_state_dir();
  struct stat base {};
  if (!xdg.empty() && stat(xdg.parent_path().c_str(), &base) == 0 && base.st_uid == geteuid()) dirs.push_back(xdg);
  if (!state.empty()) dirs.push_back(state / "run");
  return dirs;
}

// Sets the mode whatever the umask: game servers of other users must be able to reach the segment. Each new name is
// synced, or a power cut could lose the directory with the timeline in it.
void create_directories(const Path& path, const std::string& what, const std::string& remedy) {
  Path walked;
  for (const Path& part : std::filesystem::absolute(path)) {
    walked /= part;
    if (access(walked.c_str(), F_OK) == 0) continue;
    if (mkdir(walked.c_str(), 0755) != 0 && errno != EEXIST) throw_errno(errno, what, remedy);
    chmod(walked.c_str(), 0755);
    fsync(Descriptor(open(walked.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)).get());
  }
}

// A daemon that was killed a moment ago holds its lock until it has finished dying.
bool lock_patiently(int fd) {
  for (int attempt = 0; attempt < 100; ++attempt) {
    if (flock(fd, LOCK_EX | LOCK_NB) == 0) return true;
    if (errno != EWOULDBLOCK) return false;
    usleep(10'000);
  }
  errno = EWOULDBLOCK;
  return false;
}

}  // namespace

Path default_run_dir() {
  if (Path named = from_environment("SHARDCLOCK_RUN_DIR"); !named.empty()) return named;
  if (geteuid() == 0) return kSystemRunDir;
  const std::vector<Path> dirs = user_run_dirs();
  if (dirs.empty()) throw SystemError(ENOENT, "there is no default run directory: set HOME, or give --run-dir");
  return dirs.front();
}

Path default_state_dir() {
  Path dir = geteuid() == 0 ? kSystemStateDir : user_state_dir();
  if (dir.empty()) throw SystemError(ENOENT, "there is no default state directory: set HOME, or give --state-dir");
  return dir;
}

std::vector<Path> run_dirs_to_try() {
  // Going on to the others would hand a game server that starts before its daemon the clock of another shard.
  if (const Path named = from_environment("SHARDCLOCK_RUN_DIR"); !named.empty()) return {named};
  std::vector<Path> dirs = user_run_dirs();
  dirs.insert(dirs.begin(), kSystemRunDir);
  return dirs;
}

Descriptor open_trusted_directory(const Path& path, const std::string& role) {
  const std::string subject = "the " + role + " " + path.string();
  Descriptor directory(open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  struct stat status {};
  if (!directory || fstat(directory.get(), &status) != 0) throw_errno(errno, "cannot open " + subject);
  if ((status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    throw SystemError(EPERM, subject + " is writable by its group or the world, so another user could plant a clock; " +
                                 "remove that with chmod go-w, or use a directory of its own");
  }
  return directory;
}

OwnedDirectory::OwnedDirectory(Path path, const std::string& kind)
    : path_(std::move(path)), lock_name_(kind + ".lock") {
  const std::string subject = "the " + kind + " directory " + path_.string();
  const std::string elsewhere = "choose another with --" + kind + "-dir";
  create_directories(path_, "cannot create " + subject, elsewhere);
  directory_ = open_trusted_directory(path_, kind + " directory");
  if (faccessat(fd(), ".", W_OK, AT_EACCESS) != 0) throw_errno(errno, "cannot write to " + subject, elsewhere);
  struct stat status {};
  checked(fstat(fd(), &status), "fstat");
  if (status.st_uid != geteuid()) {
    throw SystemError(
        EPERM, subject + " belongs to user " + std::to_string(status.st_uid) + "; run as that user, or " + elsewhere);
  }
  // Mode 0600, because anyone who can open a file can hold its lock.
  lock_ = Descriptor(openat(fd(), lock_name_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
  if (!lock_) throw_errno(errno, "cannot write to " + subject, elsewhere);
  if (lock_patiently(lock_.get())) return;
  if (errno != EWOULDBLOCK) throw_errno(errno, "cannot lock " + subject, elsewhere);
  throw SystemError(EBUSY, "another shardclock is using " + subject + "; stop it, or " + elsewhere);
}

bool OwnedDirectory::is_in_place() const {
  return FileId::at(path_) == FileId::of(fd()) && FileId::at(path_ / lock_name_) == FileId::of(lock_.get());
}

}  // namespace shardclock
