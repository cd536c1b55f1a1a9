#include "net/http/budget.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "engine/os/descriptor.h"

namespace shardclock {
namespace {

using Path = std::filesystem::path;

// A file that is missing, or says "max", sets no limit.
uint64_t read_limit(const Path& file) {
  uint64_t bytes = 0;
  return std::ifstream(file) >> bytes ? bytes : UINT64_MAX;
}

uint64_t lowest_limit(Path directory, const Path& group, const char* file) {
  uint64_t lowest = read_limit(directory / file);
  for (const Path& step : group.relative_path()) lowest = std::min(lowest, read_limit((directory /= step) / file));
  return lowest;
}

}  // namespace

Capacity Capacity::within(size_t connections) const {
  if (connections >= total()) return *this;
  constexpr size_t kConnectionsPerRequest = 16;
  const size_t share = std::min(connections / kConnectionsPerRequest, requests);
  const size_t kept = std::max({share, connections - std::min(connections, websockets), size_t{1}});
  return {connections - std::min(connections, kept), kept};
}

size_t free_descriptors(size_t wanted) {
  const std::filesystem::directory_iterator listing("/proc/self/fd");
  const size_t in_use = std::distance(begin(listing), end(listing));
  rlimit limit{};
  checked(getrlimit(RLIMIT_NOFILE, &limit), "getrlimit");
  limit.rlim_cur = std::clamp<rlim_t>(in_use + wanted, limit.rlim_cur, limit.rlim_max);
  checked(setrlimit(RLIMIT_NOFILE, &limit), "setrlimit");
  return limit.rlim_cur - std::min<rlim_t>(in_use, limit.rlim_cur);
}

uint64_t cgroup_memory_limit(const Path& membership, const Path& mount) {
  uint64_t lowest = UINT64_MAX;
  std::ifstream lines(membership);
  for (std::string id, controllers, group;
       getline(lines, id, ':') && getline(lines, controllers, ':') && getline(lines, group);) {
    if (controllers.empty()) lowest = std::min(lowest, lowest_limit(mount, group, "memory.max"));
    if (controllers == "memory") {
      lowest = std::min(lowest, lowest_limit(mount / controllers, group, "memory.limit_in_bytes"));
    }
  }
  return lowest;
}

MemoryBudget::MemoryBudget() {
  std::ifstream("/proc/self/statm") >> mapped_at_start_;
  mapped_at_start_ *= sysconf(_SC_PAGESIZE);
}

size_t MemoryBudget::connections() const {
  rlimit address_space{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &address_space);
  const uint64_t unmapped = address_space.rlim_cur - std::min<uint64_t>(mapped_at_start_, address_space.rlim_cur);
  const uint64_t physical = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return std::min({physical, cgroup_memory_limit(), unmapped}) / 2 / kConnectionBytes;
}

}  // namespace shardclock
