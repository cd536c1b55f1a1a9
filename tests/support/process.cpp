#include "tests/support/process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <fstream>
#include <sstream>

#include "engine/time/host_clock.h"

namespace shardclock::test {
namespace {

Descriptor capture() {
  Descriptor file(checked(memfd_create("output", MFD_CLOEXEC), "memfd_create"));
  fcntl(file.get(), F_SETFL, O_APPEND);
  return file;
}

std::string captured(const Descriptor& file) { return read_file("/proc/self/fd/" + std::to_string(file.get())); }

}  // namespace

bool eventually(const std::function<bool()>& condition, Nanos deadline) {
  const Nanos end = read_kernel_clock(CLOCK_MONOTONIC) + deadline;
  while (!condition()) {
    if (read_kernel_clock(CLOCK_MONOTONIC) > end) return false;
    usleep(2000);
  }
  return true;
}

std::string read_file(const Path& path) { return (std::ostringstream() << std::ifstream(path).rdbuf()).str(); }
void write_file(const Path& path, const std::string& bytes) { std::ofstream(path) << bytes; }
std::string built(const std::string& program) { return SHARDCLOCK_BIN_DIR "/" + program; }
std::string peer(const std::string& path) { return SHARDCLOCK_SOURCE_DIR "/build/peers/" + path; }

TempDir::TempDir() {
  std::string name = std::filesystem::temp_directory_path() / "shardclock-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw_errno(errno, "mkdtemp");
  chmod(name.c_str(), 0755);
  path_ = name;
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Process::Process(const Words& command, const std::function<void()>& prepare) : out_(capture()), err_(capture()) {
  std::vector<char*> argv;
  for (const std::string& word : command) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  pid_ = checked(fork(), "fork");
  if (pid_ != 0) return;
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(out_.get(), STDOUT_FILENO);
  dup2(err_.get(), STDERR_FILENO);
  if (prepare) prepare();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  execvp(argv[0], argv.data());
  perror(argv[0]);
  _exit(127);
}

bool Process::reap(int options) {
  if (int status = 0; status_ < 0 && waitpid(pid_, &status, options) == pid_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return status_ >= 0;
}

bool Process::running() { return !reap(WNOHANG); }

void Process::signal(int number) {
  if (running()) kill(pid_, number);
}

Outcome Process::wait() {
  reap(0);
  return {status_, out(), err()};
}

Outcome Process::stop(int number) {
  signal(number);
  return wait();
}

std::string Process::out() const { return captured(out_); }
std::string Process::err() const { return captured(err_); }

}  // namespace shardclock::test
