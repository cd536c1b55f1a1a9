// An owned file descriptor, and system calls' failures as exceptions.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

namespace shardclock {

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() {
    if (fd_ >= 0) close(fd_);
  }

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

// A failure with an errno value and a whole message of its own.
class SystemError : public std::runtime_error {
 public:
  SystemError(int code, const std::string& message) : std::runtime_error(message), code_(code) {}
  int code() const { return code_; }

 private:
  int code_;
};

// Throws "<what>: <the error's text>; <remedy>".
[[noreturn]] inline void throw_errno(int code, const std::string& what, const std::string& remedy = {}) {
  throw SystemError(code, what + ": " + std::generic_category().message(code) + (remedy.empty() ? "" : "; " + remedy));
}

// The result of a system call, unless it failed.
template <class Result>
Result checked(Result result, const char* what) {
  if (result >= 0) return result;
  const int code = errno;
  throw_errno(code, what);
}

}  // namespace shardclock
