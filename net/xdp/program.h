// The embedded XDP program in the kernel, and its maps.
#pragma once

#include <memory>

#include "net/xdp/interface.h"

struct bpf_object;

namespace shardclock::xdp {

class Program {
 public:
  // Loads it, serving nothing. Throws SystemError, with the cause and the remedy.
  Program();

  // Attaches it until detach(), or until the process ends in any way. Returns the mode, which is generic if the
  // driver has no other. Throws SystemError, with the cause and the remedy.
  Mode attach(const Interface& interface, Mode mode);
  // On return no frame is still being handled, so the counts are final.
  void detach();

  // Answers for these endpoints, and no others.
  void serve(const Endpoints& endpoints);

  ParameterRing& ring() { return *ring_; }
  // The sum over all cores.
  uint64_t count(Verdict verdict) const;

 private:
  int fd() const;
  int map_fd(const char* name) const;

  size_t core_count_;
  std::shared_ptr<bpf_object> object_;
  std::shared_ptr<ParameterRing> ring_;
  std::shared_ptr<CoreState> cores_;
  Endpoints endpoints_;
  Descriptor link_;
};

// Why this process could not use --xdp, as "cause; remedy", or nothing if it could. It attaches nothing, so it cannot
// tell whether the driver has native XDP. With no interface named, it tries only the kernel and the privileges.
std::string probe(const std::string& interface = {});

}  // namespace shardclock::xdp
