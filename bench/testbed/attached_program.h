#pragma once

#include <bpf/libbpf.h>
#include <net/if.h>

#include <memory>

#include "bench/testbed/frame.h"
#include "engine/os/descriptor.h"

namespace shardclock::testbed {

inline int interface_index(const char* name) {
  const unsigned index = if_nametoindex(name);
  if (index == 0) throw_errno(errno, std::string("cannot use the interface ") + name);
  return static_cast<int>(index);
}

// A program of testbed.bpf.cpp, attached to an interface for as long as this lives.
class AttachedProgram {
 public:
  AttachedProgram(const char* program, const char* interface) {
    libbpf_set_print(nullptr);
    object_.reset(bpf_object__open(TESTBED_BPF));
    if (!object_ || bpf_object__load(object_.get()) != 0) throw_errno(errno, "cannot load " TESTBED_BPF);
    link_.reset(
        bpf_program__attach_xdp(bpf_object__find_program_by_name(object_.get(), program), interface_index(interface)));
    if (!link_) throw_errno(errno, std::string("cannot attach an XDP program to ") + interface);
  }

  ReplyCounts counts() const {
    const uint32_t key = 0;
    ReplyCounts counts = {};
    const bpf_map* globals = bpf_object__find_map_by_name(object_.get(), ".bss");
    checked(bpf_map__lookup_elem(globals, &key, sizeof key, &counts, sizeof counts, 0), "cannot read the reply counts");
    return counts;
  }

 private:
  std::unique_ptr<bpf_object, decltype(&bpf_object__close)> object_{nullptr, bpf_object__close};
  std::unique_ptr<bpf_link, decltype(&bpf_link__destroy)> link_{nullptr, bpf_link__destroy};
};

}  // namespace shardclock::testbed
