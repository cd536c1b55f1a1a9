// Binds answer_frame to the kernel. libbpf's bpf_helpers.h is not C++, so the little that is needed is declared here.
#include "net/xdp/answer.h"

using namespace shardclock;
using namespace shardclock::xdp;

// From <linux/bpf.h>.
constexpr int kHashMap = 1, kArrayMap = 2, kMappable = 1 << 10;
constexpr long kMapLookupElem = 1, kGetSmpProcessorId = 8, kKtimeGetBootNs = 125;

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

extern "C" {

SHARDCLOCK_MAP(endpoints, kHashMap, 0, Endpoint, Binding, kMaxEndpoints);
SHARDCLOCK_MAP(ring, kArrayMap, kMappable, uint32_t, ParameterRing, 1);
// The loader gives it an entry for each core. A limiter is too large for the kernel's own per-core maps.
SHARDCLOCK_MAP(cores, kArrayMap, kMappable, uint32_t, CoreState, 1);

// The start of the kernel's own.
struct xdp_md {
  uint32_t data;
  uint32_t data_end;
};
}

namespace {

struct Kernel {
  template <class Value, class Key>
  SHARDCLOCK_INLINE static Value* look_up(void* map, Key key) {
    return static_cast<Value*>(reinterpret_cast<void* (*)(void*, const void*)>(kMapLookupElem)(map, &key));
  }

  SHARDCLOCK_INLINE BootTime now() { return BootTime(reinterpret_cast<int64_t (*)()>(kKtimeGetBootNs)()); }
  SHARDCLOCK_INLINE const Binding* find(const Endpoint& endpoint) { return look_up<Binding>(&endpoints, endpoint); }
  SHARDCLOCK_INLINE const ParameterRing* ring() { return look_up<ParameterRing>(&::ring, uint32_t{0}); }
  SHARDCLOCK_INLINE CoreState* core() {
    return look_up<CoreState>(&cores, reinterpret_cast<uint32_t (*)()>(kGetSmpProcessorId)());
  }
};

}  // namespace

// With "frags", drivers accept the program at a jumbo MTU too. A request always fits in the first buffer.
extern "C" __attribute__((section("xdp.frags"), flatten)) int shardclock_xdp(const volatile xdp_md* context) {
  auto* begin = reinterpret_cast<uint8_t*>(uintptr_t{context->data});
  auto* end = reinterpret_cast<uint8_t*>(uintptr_t{context->data_end});
  Kernel kernel;
  return static_cast<int>(answer_frame(begin, end, kernel));
}
