#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

namespace shardclock::test {

// Stock Docker and RHEL block it. Where it is allowed, the call gets as far as its missing argument.
inline bool io_uring_blocked() { return syscall(SYS_io_uring_setup, 1, nullptr) < 0 && errno != EFAULT; }

}  // namespace shardclock::test
