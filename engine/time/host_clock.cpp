#include "engine/time/host_clock.h"

#include <fstream>
#include <string>

#include "engine/os/descriptor.h"

namespace shardclock {

BootId read_boot_id() {
  constexpr const char* kPath = "/proc/sys/kernel/random/boot_id";
  std::string text;
  std::ifstream(kPath) >> text;
  std::erase(text, '-');
  BootId id{};
  if (text.size() != id.size()) throw SystemError(EIO, std::string("cannot read ") + kPath + "; mount /proc");
  text.copy(id.data(), id.size());
  return id;
}

HostClock::HostClock() {
  // A kernel without time namespaces has no such file. Early ones name the clocks by number.
  std::ifstream offsets("/proc/self/timens_offsets");
  if (!offsets && errno != ENOENT) throw_errno(errno, "cannot read /proc/self/timens_offsets");
  std::string clock;
  for (timespec offset{}; offsets >> clock >> offset.tv_sec >> offset.tv_nsec;) {
    if (clock == "monotonic" || clock == "1") monotonic_offset_ = to_nanos(offset);
    if (clock == "boottime" || clock == "7") boottime_offset_ = to_nanos(offset);
  }
}

}  // namespace shardclock
