// A traffic-control program on the way out of the server's interface. It notes each reply, and the time.
#include "bench/testbed/departure_log.h"
#include "bench/testbed/frame.h"
#include "engine/wire/ntp.h"

using namespace shardclock;
using namespace shardclock::testbed;

// From <linux/bpf.h> and <linux/pkt_cls.h>.
constexpr long kKtimeGetNs = 5, kSkbLoadBytes = 26;
constexpr int kLetThrough = 0;

extern "C" {

// The server sends from one core.
DepartureLog departures;

__attribute__((section("tc"))) int note_departure(const void* frame) {
  // NOLINTBEGIN(performance-no-int-to-ptr): a helper's address is its number.
  const auto now = reinterpret_cast<int64_t (*)()>(kKtimeGetNs);
  const auto copy = reinterpret_cast<long (*)(const void*, uint32_t, void*, uint32_t)>(kSkbLoadBytes);
  // NOLINTEND(performance-no-int-to-ptr)
  uint16_t port = 0;
  if (copy(frame, kFromPortAt, &port, sizeof port) != 0 || port != __builtin_bswap16(kServerPort)) return kLetThrough;
  DepartureLog::Entry& entry = departures.entries[departures.count++ % DepartureLog::kCapacity];
  if (copy(frame, kPayloadAt, entry.reply, sizeof entry.reply) != 0) copy(frame, kPayloadAt, entry.reply, ntp::kSize);
  entry.monotonic = now();
  return kLetThrough;
}
}
