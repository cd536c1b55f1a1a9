#include "tests/daemon/ops/operator.h"

namespace shardclock::test {
namespace {

TEST(Stop, EveryDatagramThatWasWaitingIsCounted) {
  for (const char* io : {"auto", "mmsg"}) {
    constexpr uint64_t kRequests = 900;
    Daemon daemon({"--io", io});
    const UdpSocket socket(daemon.address());
    daemon.process().signal(SIGSTOP);
    for (uint64_t nonce = 0; nonce < kRequests; ++nonce) socket.send(native_request(nonce));
    daemon.process().signal(SIGTERM);
    ASSERT_EQ(daemon.process().stop(SIGCONT).status, 0);
    const Tally total = daemon.stats().total;
    EXPECT_EQ(total.received() + total.kernel_drops, kRequests) << io;
  }
}

}  // namespace
}  // namespace shardclock::test
