#include <gmock/gmock.h>

#include "net/reactor/back_end.h"
#include "tests/support/daemon.h"

namespace shardclock::test {
namespace {

using testing::ElementsAre;

const Address kAnyPort = Address::parse("127.0.0.1", 0);

class EachBackEnd : public testing::TestWithParam<decltype(&make_mmsg_back_end)> {
 protected:
  void SetUp() override {
    try {
      back_end = GetParam()(listeners, stop);
    } catch (const SystemError& error) {
      if (error.code() != EPERM && error.code() != ENOSYS) throw;
      GTEST_SKIP() << error.what();
    }
  }

  std::vector<Listener> listeners = std::move(open_listeners({kAnyPort, kAnyPort}, 1).front());
  StopSignal stop;
  std::unique_ptr<BackEnd> back_end;
};
INSTANTIATE_TEST_SUITE_P(Reactor, EachBackEnd, testing::Values(make_uring_back_end, make_mmsg_back_end),
                         [](const auto& info) { return info.index == 0 ? "uring" : "mmsg"; });

TEST_P(EachBackEnd, ARefusedReplyIsMarkedAndTheRestLeaveByTheirOwnSocket) {
  const UdpSocket client(listeners[1].address, "127.0.0.1");
  Address good = Address::of(client.fd()), refused = kAnyPort;  // Nothing can be sent to port 0.
  uint8_t byte = 7;
  iovec data = {&byte, 1};
  std::vector<mmsghdr> replies;
  for (Address* to : {&refused, &good, &refused, &refused, &good, &refused}) {
    replies.push_back({{.msg_name = to, .msg_namelen = to->size(), .msg_iov = &data, .msg_iovlen = 1}, 99});
  }
  // More than any ring holds.
  for (int round = 0; round < 20; ++round) {
    back_end->send(listeners[1], replies);
    std::vector<unsigned> lengths;
    lengths.reserve(std::size(replies));
    for (mmsghdr& reply : replies) lengths.push_back(std::exchange(reply.msg_len, 99));
    ASSERT_THAT(lengths, ElementsAre(0, 1, 0, 0, 1, 0));
    for (int i = 0; i < 2; ++i) {
      Address sender;
      ASSERT_EQ(client.receive(30 * kSecond, &sender), Bytes{7});
      EXPECT_EQ(sender.port(), listeners[1].address.port());
    }
  }
}

TEST_P(EachBackEnd, AWarmUpSendsNothingAndALoneReplyIsStampedOrMarked) {
  const UdpSocket client(listeners[1].address, "127.0.0.1");
  Address good = Address::of(client.fd()), refused = kAnyPort;
  uint8_t byte = 7;
  iovec data = {&byte, 1};
  mmsghdr reply = {{.msg_name = &good, .msg_namelen = good.size(), .msg_iov = &data, .msg_iovlen = 1}};
  back_end->warm_up(listeners[1], reply.msg_hdr);
  byte = 8;
  const WallTime before(read_kernel_clock(CLOCK_REALTIME));
  EXPECT_GE(back_end->send_stamped(listeners[1], reply), before);
  EXPECT_EQ(reply.msg_len, 1U);
  EXPECT_EQ(client.receive(), Bytes{8});

  reply.msg_hdr.msg_name = &refused;
  EXPECT_EQ(back_end->send_stamped(listeners[1], reply), WallTime());
  EXPECT_EQ(std::exchange(reply.msg_len, 99), 0U);
  back_end->send(listeners[1], {&reply, 1});
  EXPECT_EQ(reply.msg_len, 0U);
}

// A batch's sends name the address to leave from only where the socket is bound to all of them.
TEST_P(EachBackEnd, AFullBatchLeavesFromTheAddressesThatItNames) {
  const UdpSocket client(listeners[0].address, "127.0.0.1");
  Address to = Address::of(client.fd());
  uint8_t byte = 7;
  iovec data = {&byte, 1};
  alignas(cmsghdr) uint8_t control[CMSG_SPACE(sizeof(in_pktinfo))] = {};
  store(control, cmsghdr{CMSG_LEN(sizeof(in_pktinfo)), IPPROTO_IP, IP_PKTINFO});
  store(control + CMSG_LEN(0), in_pktinfo{.ipi_spec_dst = {htonl(INADDR_LOOPBACK + 8)}});
  std::vector<mmsghdr> replies;
  replies.reserve(Sender::kMaxBatch);
  for (size_t i = 0; i < Sender::kMaxBatch; ++i) {
    replies.push_back({{&to, to.size(), &data, 1, control, i % 2 == 0 ? 0 : sizeof control}});
  }
  back_end->send(listeners[0], replies);
  size_t named = 0;
  for (const mmsghdr& reply : replies) {
    EXPECT_EQ(reply.msg_len, 1U);
    Address sender;
    ASSERT_EQ(client.receive(30 * kSecond, &sender), Bytes{7});
    named += sender.text().starts_with("127.0.0.9:") ? 1 : 0;
  }
  EXPECT_EQ(named, Sender::kMaxBatch / 2);
}

// Backlogs of every size form while the daemon is paused.
TEST(Reactor, ABacklogOfAnySizeIsAnsweredWhole) {
  for (const char* io : {"auto", "mmsg"}) {
    Daemon daemon({"--io", io, "--cores", std::to_string(allowed_cores().back())});
    const UdpSocket client(daemon.address());
    for (const uint64_t backlog : {1, 7, 9, 35, 100}) {
      daemon.process().signal(SIGSTOP);
      for (uint64_t nonce = 0; nonce < backlog; ++nonce) client.send(native_request(nonce));
      daemon.process().signal(SIGCONT);
      uint64_t nonces = 0;
      for (uint64_t i = 0; i < backlog; ++i) {
        const Bytes bytes = client.receive().value();
        native::Reply reply;
        ASSERT_EQ(native::read_reply(bytes.data(), bytes.size(), {}, reply), native::ReplyCheck::ok);
        nonces += reply.nonce;
      }
      EXPECT_EQ(nonces, backlog * (backlog - 1) / 2);
    }
    EXPECT_TRUE(eventually([&] { return daemon.stats().total.answered() == 152; }));
  }
}

}  // namespace
}  // namespace shardclock::test
