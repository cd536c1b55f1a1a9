#include "tools/shardclock/terminal.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "engine/time/host_clock.h"

namespace shardclock {
namespace {

void send(const char* control) {
  std::fputs(control, stdout);
  std::fflush(stdout);
}

}  // namespace

bool Terminal::available() {
  const char* kind = std::getenv("TERM");
  return isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0 && (kind == nullptr || kind != std::string("dumb"));
}

Terminal::Terminal() {
  // Taken through a descriptor, so that none of them can leave the terminal without its echo.
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH}) sigaddset(&signals, signal);
  signals_ = Descriptor(checked(signalfd(-1, &signals, SFD_CLOEXEC), "signalfd"));
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  enter();
}

void Terminal::enter() {
  checked(tcgetattr(STDIN_FILENO, &saved_), "cannot use the terminal");
  termios keys = saved_;
  keys.c_lflag &= ~(ICANON | ECHO);
  keys.c_cc[VMIN] = 1;
  tcsetattr(STDIN_FILENO, TCSANOW, &keys);
  send("\033[?1049h\033[?25l");  // The alternate screen, with no cursor.
}

void Terminal::leave() const {
  send("\033[?25h\033[?1049l");
  tcsetattr(STDIN_FILENO, TCSANOW, &saved_);
}

Terminal::Size Terminal::size() {
  winsize window{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
  return window.ws_col == 0 || window.ws_row == 0 ? Size{} : Size{window.ws_col, window.ws_row};
}

bool Terminal::wait(Nanos length) {
  pollfd events[] = {{.fd = STDIN_FILENO, .events = POLLIN}, {.fd = signals_.get(), .events = POLLIN}};
  const timespec timeout = to_timespec(std::max<Nanos>(length, 0));
  if (ppoll(events, std::size(events), &timeout, nullptr) <= 0) return true;
  if (events[0].revents != 0) {
    char key = 0;
    return read(STDIN_FILENO, &key, 1) == 1 && key != 'q' && key != 'Q';
  }
  signalfd_siginfo signal{};
  checked(read(signals_.get(), &signal, sizeof signal), "cannot read a signal");
  if (signal.ssi_signo != SIGTSTP) return signal.ssi_signo == SIGWINCH;
  leave();
  raise(SIGSTOP);
  enter();
  return true;
}

}  // namespace shardclock
