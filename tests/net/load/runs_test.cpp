#include <gtest/gtest.h>

#include <set>

#include "net/load/generator.h"
#include "net/load/load_socket.h"
#include "tests/support/daemon.h"

namespace shardclock::test {
namespace {

TEST(Turns, EveryClientHasAnEqualShareAndOnePort) {
  for (const uint64_t clients : {1, 7, 256, 257, 1000, 20'000}) {
    for (const uint64_t run : {1, 10, 64}) {
      SCOPED_TRACE(testing::Message() << clients << " clients, runs of " << run);
      const Turns turns(clients, run);
      std::vector<uint64_t> shares(clients), ports(clients);
      uint64_t request = 0;
      // Until the first client's turn has come again.
      while (shares.back() == 0 || (turns.client(request) != 0)) {
        const uint64_t port = turns.port(request), length = turns.left_of_run(request);
        ASSERT_TRUE(length >= 1 && length <= run);
        for (uint64_t left = length; left > 0; --left, ++request) {
          ASSERT_TRUE(turns.port(request) == port && turns.left_of_run(request) == left);
          ++shares[turns.client(request)];
          ports[turns.client(request)] = port;
        }
      }
      EXPECT_EQ(std::set(shares.begin(), shares.end()).size(), 1);
      EXPECT_EQ(std::set(ports.begin(), ports.end()).size(), turns.ports());
      EXPECT_LT(*std::max_element(ports.begin(), ports.end()), turns.ports());
      EXPECT_GT(turns.left_of_run(0), run / 2);
      for (uint64_t next = request; next < 2 * request; ++next) ASSERT_EQ(turns.port(next), ports[turns.client(next)]);
    }
  }
}

TEST(LoadPlan, OnlyHighRatesHaveRunsAndOffload) {
  EXPECT_EQ(LoadPlan{.rate = 1}.run(), 1);
  EXPECT_EQ(LoadPlan{.rate = 10'000}.run(), 1);
  EXPECT_EQ(LoadPlan{.rate = LoadPlan::kMaxRate}.run(), kMaxRun);
  EXPECT_FALSE(LoadPlan{.rate = 100'000}.offloads());
  EXPECT_TRUE(LoadPlan{.rate = 100'001}.offloads());
  EXPECT_FALSE((LoadPlan{.rate = 100'001, .no_offload = true}.offloads()));
}

// A whole run of datagrams, each filled with its number.
class Runs : public testing::Test {
 protected:
  static constexpr size_t kSize = native::kSize;

  Runs() {
    for (size_t i = 0; i < kMaxRun; ++i) run.insert(run.end(), kSize, i);
  }

  void expect_ordinary_datagrams() {
    sender.send(run, kSize);
    for (size_t i = 0; i < kMaxRun; ++i) ASSERT_EQ(server.receive(), Bytes(kSize, i));
    EXPECT_EQ(sender.dropped(), 0);
    EXPECT_EQ(sender.network_error(), 0);
  }

  const UdpSocket server{Address::parse("127.0.0.1", 1), "127.0.0.1"};
  LoadSocket sender{Address::of(server.fd()), true};
  Bytes run;
};

TEST_F(Runs, ReachAServerAsOrdinaryDatagrams) { expect_ordinary_datagrams(); }

TEST_F(Runs, StillLeaveWhereTheKernelRefusesToSegment) {
  const int on = 1;
  ASSERT_EQ(setsockopt(sender.fd(), SOL_SOCKET, SO_NO_CHECK, &on, sizeof on), 0);
  expect_ordinary_datagrams();
}

TEST_F(Runs, MergedRepliesAreTakenApartAndOddOnesKeepTheirSize) {
  LoadSocket receiver(Address::of(sender.fd()), true);
  const Address to = Address::of(receiver.fd());
  ASSERT_EQ(connect(sender.fd(), &to.any, to.size()), 0);
  std::multiset<Bytes> expected = {{}, Bytes(kSize + 1)}, received;
  for (size_t i = 0; i < kMaxRun; ++i) expected.emplace(kSize, i);
  sender.send(run, kSize);
  for (const size_t size : {size_t{0}, kSize + 1}) ASSERT_EQ(send(sender.fd(), Bytes(size).data(), size, 0), size);

  ReceiveBatch batch;
  EXPECT_TRUE(eventually([&] {
    receiver.receive(batch);
    batch.for_each([&](std::span<const uint8_t> datagram) { received.emplace(datagram.begin(), datagram.end()); });
    return received.size() >= expected.size();
  }));
  EXPECT_EQ(received, expected);
}

}  // namespace
}  // namespace shardclock::test
