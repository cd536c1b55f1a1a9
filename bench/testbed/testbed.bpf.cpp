// The testbed's two XDP programs: the players' reply counter, and the floor for an XDP server.
#include "bench/testbed/frame.h"

using namespace shardclock;
using namespace shardclock::testbed;

namespace {

// The start of the kernel's struct xdp_md, and its verdicts.
struct Context {
  uint32_t data, data_end;
};
constexpr int kDrop = 1, kPass = 2, kSendBack = 3;

// The frame, if it is UDP with the server's port at `port_at`.
SHARDCLOCK_INLINE uint8_t* server_frame(const volatile Context* context, size_t port_at) {
  auto* frame = reinterpret_cast<uint8_t*>(uintptr_t{context->data});
  if (frame + kPayloadAt > reinterpret_cast<uint8_t*>(uintptr_t{context->data_end})) return nullptr;
  const bool udp = load<uint16_t>(frame + kEtherTypeAt) == kIpv4 && frame[kProtocolAt] == kUdp;
  return udp && load<uint16_t>(frame + port_at) == __builtin_bswap16(kServerPort) ? frame : nullptr;
}

template <class Word>
SHARDCLOCK_INLINE void swap(uint8_t* a, uint8_t* b) {
  const auto word = load<Word>(a);
  store(a, load<Word>(b));
  store(b, word);
}

}  // namespace

extern "C" {

// The pair has one queue, so one core at a time runs the counter.
ReplyCounts counts;

// Replies to the prober go on to its socket.
__attribute__((section("xdp"))) int count_replies(const Context* context) {
  const uint8_t* frame = server_frame(context, kFromPortAt);
  if (frame == nullptr) return kPass;
  const uint32_t to = __builtin_bswap32(load<uint32_t>(frame + kToIpAt));
  if (to == kProberIp) return kPass;
  ++(to == kFlooderIp ? counts.flooder : counts.players);
  return kDrop;
}

// Swapping leaves both checksums right.
__attribute__((section("xdp"))) int echo(const Context* context) {
  uint8_t* frame = server_frame(context, kToPortAt);
  if (frame == nullptr) return kPass;
  swap<uint32_t>(frame + kToMacAt, frame + kFromMacAt);
  swap<uint16_t>(frame + kToMacAt + 4, frame + kFromMacAt + 4);
  swap<uint32_t>(frame + kToIpAt, frame + kFromIpAt);
  swap<uint16_t>(frame + kToPortAt, frame + kFromPortAt);
  return kSendBack;
}
}
