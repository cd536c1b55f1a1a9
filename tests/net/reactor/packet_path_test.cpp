#include "net/reactor/packet_path.h"

#include <gtest/gtest.h>

namespace shardclock {
namespace {

class Stamping : public testing::Test, Sender {
 protected:
  // One native request, which the kernel stamped `age` ago.
  void receive(Nanos age) {
    alignas(cmsghdr) uint8_t control[kControlSize] = {};
    store(control, cmsghdr{CMSG_LEN(3 * sizeof(timespec)), SOL_SOCKET, SCM_TIMESTAMPING});
    store(control + CMSG_LEN(0), to_timespec(read_kernel_clock(CLOCK_REALTIME) - age));
    uint8_t request[native::kSize];
    native::write_request(request, 1);
    path->begin_batch(64);
    path->handle(listener, {listener.address, {control, CMSG_SPACE(3 * sizeof(timespec))}, request, sizeof request});
  }

  void send(const Listener& /*listener*/, std::span<mmsghdr> replies) override {
    const iovec& data = *replies[0].msg_hdr.msg_iov;
    ASSERT_EQ(native::read_reply(static_cast<uint8_t*>(data.iov_base), data.iov_len, {}, reply),
              native::ReplyCheck::ok);
  }

  Seqlock<Publication> clock;
  Seqlock<Policy> policy;
  CounterRow counters;
  Listener listener{.address = Address::parse("127.0.0.1", 1)};
  std::unique_ptr<PacketPath> path =
      std::make_unique<PacketPath>(ClockReader(clock), policy, counters, static_cast<Sender&>(*this));
  native::Reply reply;
};

TEST_F(Stamping, ARequestStampedWhileUnsyncedGetsNoTime) {
  receive(0);
  clock.store({.mapping = Mapping::starting({HostClock().now(), {}, {}}, {}), .facts = {.state = State::holdover}});
  path->flush();
  EXPECT_EQ(reply.nonce, 1U);
  EXPECT_EQ(reply.facts.state, State::unsynced);
}

TEST_F(Stamping, TheBoundCoversTheWallClocksSlewWhileARequestWaited) {
  clock.store({.facts = {.state = State::holdover}});
  path->begin_batch(0);
  usleep(20'000);
  receive(16 * kMillisecond);
  path->flush();
  EXPECT_GE(reply.facts.error, 2 * kMillisecond - kMicrosecond);
}

}  // namespace
}  // namespace shardclock
