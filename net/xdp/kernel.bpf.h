// The kernel, as a BPF program sees it. libbpf's bpf_helpers.h is not C++, so the little that is needed is here.
#pragma once

#include "engine/wire/bytes.h"

// libbpf reads a map's properties from the lengths of these array types.
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is a declarator.
#define SHARDCLOCK_MAP(name, kind, flags, Key, Value, entries) \
  struct {                                                     \
    int (*type)[kind];                                         \
    int (*map_flags)[flags];                                   \
    int (*key_size)[sizeof(Key)];                              \
    int (*value_size)[sizeof(Value)];                          \
    int (*max_entries)[entries];                               \
  } name __attribute__((section(".maps"), used))
// NOLINTEND(bugprone-macro-parentheses)

// The start of the kernel's own.
struct xdp_md {
  uint32_t data;
  uint32_t data_end;
};

namespace shardclock::xdp::bpf {

// From <linux/bpf.h>.
inline constexpr int kHashMap = 1, kArrayMap = 2, kProgramArrayMap = 3, kMappable = 1 << 10;
inline constexpr long kMapLookupElem = 1, kGetSmpProcessorId = 8, kTailCall = 12, kKtimeGetBootNs = 125;

SHARDCLOCK_INLINE uint8_t* frame_begin(const volatile xdp_md* context) {
  return reinterpret_cast<uint8_t*>(uintptr_t{context->data});
}
SHARDCLOCK_INLINE uint8_t* frame_end(const volatile xdp_md* context) {
  return reinterpret_cast<uint8_t*>(uintptr_t{context->data_end});
}

template <class Value, class Key>
SHARDCLOCK_INLINE Value* look_up(void* map, Key key) {
  return static_cast<Value*>(reinterpret_cast<void* (*)(void*, const void*)>(kMapLookupElem)(map, &key));
}

SHARDCLOCK_INLINE uint32_t this_core() { return reinterpret_cast<uint32_t (*)()>(kGetSmpProcessorId)(); }
SHARDCLOCK_INLINE int64_t boot_time() { return reinterpret_cast<int64_t (*)()>(kKtimeGetBootNs)(); }

// Returns only if the map has no program at `index`.
SHARDCLOCK_INLINE void jump_to(const volatile xdp_md* context, void* programs, uint32_t index) {
  reinterpret_cast<long (*)(const volatile void*, void*, uint32_t)>(kTailCall)(context, programs, index);
}

}  // namespace shardclock::xdp::bpf
