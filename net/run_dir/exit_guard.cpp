#include "net/run_dir/exit_guard.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

namespace shardclock {
namespace {

[[noreturn]] void guard(int lifeline, const std::function<void()>& action) {
  // What is aimed at the daemon, by its name, its process group or a service manager's SIGTERM, must miss this.
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, nullptr);
  setsid();
  prctl(PR_SET_NAME, "segment-guard");
  dup2(lifeline, STDIN_FILENO);
  closefrom(STDIN_FILENO + 1);
  char nothing = 0;
  if (read(STDIN_FILENO, &nothing, 1) == 0) action();
  _exit(0);
}

}  // namespace

ExitGuard::ExitGuard(const std::function<void()>& action) {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "cannot make a pipe");
  const Descriptor childs_end(ends[0]);
  lifeline_ = Descriptor(ends[1]);
  child_ = checked(fork(), "cannot start a process");
  if (child_ == 0) guard(childs_end.get(), action);
}

ExitGuard::~ExitGuard() {
  kill(child_, SIGKILL);
  waitpid(child_, nullptr, 0);
}

}  // namespace shardclock
