// How the UDP helper gets round dead names, addresses and sockets. DNS and time are fakes; the sockets are real.
#include <gmock/gmock.h>
#include <sys/socket.h>

#include <mutex>
#include <thread>

#include "net/client/udp_client.h"
#include "tests/support/daemon.h"

namespace shardclock::test {
namespace {

using testing::HasSubstr;

// A look-up may outlive its test, so this is never destroyed.
struct FakeDns {
  std::mutex mutex;
  std::vector<udp::Endpoint> endpoints;  // Of "time.test".
  std::atomic<bool> answers_slow_names = false;
};
FakeDns& dns = *new FakeDns;

udp::Addresses find_in_fake_dns(const HostPort& name) {
  while (name.host == "slow.test" && !dns.answers_slow_names) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  if (name.host != "time.test") return {.failure = "no such name as " + name.host};
  const std::lock_guard lock(dns.mutex);
  return {dns.endpoints};
}

udp::Endpoint loopback(uint16_t port) { return udp::parse_address({"127.0.0.1", port}).endpoints.at(0); }

void publish(const std::vector<uint16_t>& ports) {
  const std::lock_guard lock(dns.mutex);
  dns.endpoints.clear();
  for (const uint16_t port : ports) dns.endpoints.push_back(loopback(port));
}

uint16_t port_of(int socket) {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  const bool is_bound = getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size) == 0;
  return is_bound && address.sin_family == AF_INET ? ntohs(address.sin_port) : 0;
}

struct SilentServer {
  UdpSocket socket{Address::parse("127.0.0.1", 0), "127.0.0.1"};

  uint16_t port() const { return port_of(socket.fd()); }
  Address next_sender() const {
    Address sender;
    EXPECT_TRUE(socket.receive(30 * kSecond, &sender));
    return sender;
  }
  void answer(const Address& to) const {
    ASSERT_EQ(sendto(socket.fd(), "x", 1, 0, reinterpret_cast<const sockaddr*>(&to.v6), sizeof(sockaddr_in)), 1);
  }
};

class Routes : public testing::Test {
 protected:
  void open(const std::vector<uint16_t>& ports) {
    publish(ports);
    route.emplace("time.test", receiver, find_in_fake_dns);
    finish_lookup();
  }

  void finish_lookup() {
    ASSERT_TRUE(eventually([&] {
      route->collect_lookup();
      return !route->is_looking_up();
    }));
  }

  void send() {
    route->send(native_request(1), now += 3 * kSecond);
    finish_lookup();
  }

  udp::Receiver receiver;
  std::optional<udp::Route> route;
  HostTime now;
  SilentServer server;
  SilentServer other;
};

TEST_F(Routes, AnAddressThatCannotBeSentToCostsNoRequest) {
  open({0, 0, 0, server.port()});  // Nothing can be sent to port 0.
  send();
  EXPECT_TRUE(server.socket.receive());
  EXPECT_EQ(route->failure(), "");
  open({0});
  send();
  EXPECT_THAT(route->failure(), HasSubstr("cannot send to time.test"));
}

TEST_F(Routes, AnAddressThatHasNeverAnsweredGetsOneTryAndOneThatHasGetsThree) {
  open({other.port(), server.port()});
  send();
  send();
  EXPECT_TRUE(server.socket.receive());
  route->note_reply(loopback(other.port()));  // To the first request.
  for (int request = 0; request < 4; ++request) send();
  for (int request = 0; request < 1 + 3; ++request) EXPECT_TRUE(other.socket.receive());
  EXPECT_TRUE(server.socket.receive());
}

TEST_F(Routes, SilenceBringsANewPortWhileTheOldOneStillListens) {
  open({server.port()});
  for (int request = 0; request < 4; ++request) send();
  const Address first = server.next_sender();
  for (int request = 1; request < 3; ++request) EXPECT_EQ(server.next_sender().port(), first.port());
  EXPECT_NE(server.next_sender().port(), first.port());
  server.answer(first);
  EXPECT_TRUE(eventually([&] { return receiver.receive().has_value(); }));
}

TEST_F(Routes, SilenceBringsANewLookUpAndAFailedOneLosesNothing) {
  open({server.port()});
  publish({});
  for (int request = 0; request < 5; ++request) send();
  for (int request = 0; request < 5; ++request) EXPECT_TRUE(server.socket.receive());
  publish({other.port()});
  for (int request = 0; request < 2; ++request) send();
  EXPECT_TRUE(other.socket.receive());
}

// As iOS does to a suspended app.
TEST_F(Routes, ASocketThatWasTakenAwayIsReplacedAtOnce) {
  constexpr int kMostDescriptors = 256;
  open({server.port()});
  send();
  const uint16_t first = server.next_sender().port();
  for (int socket = 0; socket < kMostDescriptors; ++socket) {
    if (port_of(socket) == first) shutdown(socket, SHUT_RDWR);
  }
  EXPECT_FALSE(receiver.receive());
  send();
  EXPECT_NE(server.next_sender().port(), first);
}

TEST_F(Routes, AReplyKeepsItsArrivalTimeHoweverLongItWaits) {
  open({server.port()});
  // The kernel takes a moment to start stamping.
  EXPECT_TRUE(eventually([&] {
    route->send(native_request(1), now);
    const HostTime before = udp::local_now();
    server.answer(server.next_sender());
    receiver.wait(30 * kSecond);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    const HostTime read_at = udp::local_now();
    const udp::Datagram reply = receiver.receive().value();
    return reply.earliest == reply.latest && before <= reply.latest && reply.latest < read_at;
  }));
}

TEST(Names, OneThatIsFoundIsEnoughAndNothingWaitsForTheRest) {
  const Daemon daemon;
  publish({daemon.address().port()});
  {
    UdpClient client({"slow.test", "missing.test", "time.test"}, {}, find_in_fake_dns);
    EXPECT_TRUE(eventually([&] { return client.update(0) > 0; }));
    EXPECT_TRUE(
        eventually([&] { return client.update(0) >= 0 && client.failure(1) == "no such name as missing.test"; }));
    client.replace_servers({"slow.test"});
    EXPECT_EQ(client.update(0), 0);
  }
  dns.answers_slow_names = true;
  EXPECT_THAT([] { UdpClient({"missing.test"}, {}, find_in_fake_dns); },
              testing::ThrowsMessage<std::invalid_argument>(HasSubstr("no such name")));
}

}  // namespace
}  // namespace shardclock::test
