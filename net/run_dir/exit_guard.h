#pragma once

#include <functional>

#include "engine/os/descriptor.h"

namespace shardclock {

// A child process that sleeps until this one dies, even by SIGKILL, and then does one thing. Destruction cancels it.
class ExitGuard {
 public:
  // `action` runs after a fork, so it must neither lock nor allocate. It shares only MAP_SHARED memory with this
  // process, and no descriptor. Throws SystemError.
  explicit ExitGuard(const std::function<void()>& action);
  ExitGuard(const ExitGuard&) = delete;
  ExitGuard& operator=(const ExitGuard&) = delete;
  ~ExitGuard();

 private:
  Descriptor lifeline_;  // The child sees this pipe close.
  pid_t child_ = 0;
};

}  // namespace shardclock
