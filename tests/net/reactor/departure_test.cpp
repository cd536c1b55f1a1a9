// Players and members through one real socket, whose error queue brings the transmit stamps of both.
#include <gtest/gtest.h>
#include <linux/net_tstamp.h>

#include <memory>
#include <vector>

#include "net/reactor/back_end.h"
#include "tests/support/daemon.h"

namespace shardclock::test {
namespace {

class Departures : public testing::Test {
 protected:
  void SetUp() override {
    policy.store({.limit = RateLimit::off(), .keys = {.keys = {key}}});
    clock.store({.mapping = Mapping::starting({HostClock().now(), ShardTime(kDay), {}}, {}),
                 .facts = {.state = State::synced}});
  }

  // The kernel delivers to 0.0.0.0 on loopback, but the reactor takes it for a remote host.
  void ask(const Session& session) {
    const Bytes request = native_request(++nonce, session);
    path->begin_batch();
    path->handle(listeners[0],
                 {Address::parse("0.0.0.0", Address::of(client.fd()).port()), {}, request.data(), request.size()});
  }

  // The datagram that marks their end leaves its stamp in the error queue, as a reply that had waited for the card
  // does.
  std::vector<native::Reply> take_replies(const Session& session) const {
    Address to = Address::of(client.fd());
    Bytes end = {7};
    iovec data = {end.data(), end.size()};
    alignas(cmsghdr) uint8_t control[CMSG_SPACE(sizeof(uint32_t))] = {};
    store(control, cmsghdr{CMSG_LEN(sizeof(uint32_t)), SOL_SOCKET, SO_TIMESTAMPING});
    store<uint32_t>(control + CMSG_LEN(0), SOF_TIMESTAMPING_TX_SOFTWARE);
    const msghdr message = {&to, to.size(), &data, 1, control, sizeof control};
    checked(sendmsg(listeners[0].socket.get(), &message, 0), "sendmsg");
    std::vector<native::Reply> replies;
    for (Bytes bytes; (bytes = client.receive().value()) != end;) {
      EXPECT_EQ(native::read_reply(bytes.data(), bytes.size(), session, replies.emplace_back()),
                native::ReplyCheck::ok);
    }
    return replies;
  }

  ServerKey key = ServerKey::derive(1, {1, 2});
  Seqlock<Publication> clock;
  Seqlock<Policy> policy;
  CounterRow counters;
  std::vector<Listener> listeners = std::move(open_listeners({Address::parse("127.0.0.1", 0)}, 1).front());
  StopSignal stop;
  std::unique_ptr<BackEnd> back_end = make_mmsg_back_end(listeners, stop);
  std::unique_ptr<PacketPath> path = std::make_unique<PacketPath>(ClockReader(clock), policy, counters, *back_end);
  UdpSocket client{listeners[0].address, "127.0.0.1"};
  uint64_t nonce = 0;
};

TEST_F(Departures, PlayersAndMembersEachFindTheirOwnStampsAmongLateOnes) {
  constexpr int kTurns = 200;
  const Session member = key.issuer(Signer::member).mint(7, Session::kSequenced);
  int estimated = 0, answered_twice = 0;
  for (int turn = 0; turn < kTurns; ++turn) {
    ask({});
    const native::Reply player = take_replies({}).at(0);
    // Without an estimate, the error holds only the timeline's tolerance and a share of the request's wait.
    const Nanos plain_error =
        LocalTimeline<ClockReader>::kTolerance + StampConverter<ShardTime>::error(player.t3 - player.t2);
    estimated += player.facts.error > plain_error ? 1 : 0;

    ask(member);
    answered_twice += take_replies(member).size() == 2 ? 1 : 0;
  }
  EXPECT_GT(estimated, 0);
  EXPECT_GT(answered_twice, 0);
}

}  // namespace
}  // namespace shardclock::test
