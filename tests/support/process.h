// Real processes, for tests.
#pragma once

#include <csignal>
#include <functional>
#include <string>
#include <vector>

#include "engine/os/directories.h"
#include "engine/time/time.h"

namespace shardclock::test {

using Words = std::vector<std::string>;

inline Words operator+(Words a, const Words& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

// Polls until `condition` holds. The deadline is far off: it is only there to end a test that has already failed.
bool eventually(const std::function<bool()>& condition, Nanos deadline = 30 * kSecond);

std::string read_file(const Path& path);
void write_file(const Path& path, const std::string& bytes);
// A program that this build made, and one that unpack_peer unpacked, such as "usr/sbin/chronyd".
std::string built(const std::string& program);
std::string peer(const std::string& path);

class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  ~TempDir();

  const Path& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ / name; }

 private:
  Path path_;
};

struct Outcome {
  int status = 0;  // 128 and the signal's number, if one ended it.
  std::string out;
  std::string err;
};

// Killed on destruction, and when the thread that started it dies.
class Process {
 public:
  // `prepare` runs in the child, before the program.
  explicit Process(const Words& command, const std::function<void()>& prepare = {});
  Process(const Process&) = delete;
  ~Process() { stop(SIGKILL); }

  pid_t pid() const { return pid_; }
  bool running();
  void signal(int number);
  Outcome wait();
  Outcome stop(int number = SIGTERM);
  // What it has printed so far.
  std::string out() const;
  std::string err() const;

 private:
  bool reap(int options);

  Descriptor out_;
  Descriptor err_;
  pid_t pid_ = 0;
  int status_ = -1;
};

inline Outcome run(const Words& command, const std::function<void()>& prepare = {}) {
  return Process(command, prepare).wait();
}
inline Outcome shardclock(const Words& arguments, const std::function<void()>& prepare = {}) {
  return run(Words{built("shardclock")} + arguments, prepare);
}

}  // namespace shardclock::test
