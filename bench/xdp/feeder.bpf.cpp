// BPF_PROG_TEST_RUN repeats a program on one buffer, which holds a reply after the first run. So the feeder is what
// is repeated: it copies the next request into the buffer, and jumps to the program that is being timed.
#include "bench/xdp/requests.h"
#include "net/xdp/answer.h"
#include "net/xdp/kernel.bpf.h"

using namespace shardclock;
using namespace shardclock::xdp;
using namespace shardclock::xdp_bench;

extern "C" {

SHARDCLOCK_MAP(requests, bpf::kArrayMap, bpf::kMappable, uint32_t, Request, kPlayers);
SHARDCLOCK_MAP(timed, bpf::kProgramArrayMap, 0, uint32_t, uint32_t, 1);
uint32_t turn;

__attribute__((section("xdp.frags"))) int feed(const volatile xdp_md* context) {
  uint8_t* frame = bpf::frame_begin(context);
  const Request* request = bpf::look_up<Request>(&requests, turn++ % kPlayers);
  if (request == nullptr || frame + sizeof(Request) > bpf::frame_end(context)) return static_cast<int>(Action::drop);
  __builtin_memcpy(__builtin_assume_aligned(frame, alignof(Request)), request, sizeof(Request));
  bpf::jump_to(context, &timed, 0);
  return static_cast<int>(Action::drop);
}

// The floor. Swapping leaves both checksums right.
__attribute__((section("xdp.frags"))) int echo(const volatile xdp_md* context) {
  uint8_t* frame = bpf::frame_begin(context);
  uint8_t *ip = frame + Ethernet::kSize, *udp = ip + Ipv4::kSize;
  if (udp + Udp::kSize > bpf::frame_end(context)) return static_cast<int>(Action::pass);
  Ethernet{frame}.turn_around();
  swap_words<uint32_t>(ip + Ipv4::kFromAt, ip + Ipv4::kToAt);
  swap_words<uint16_t>(udp + Udp::kFromAt, udp + Udp::kToAt);
  return static_cast<int>(Action::send_back);
}
}
