// The client against servers that fail as a real etcd cannot be made to.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <poll.h>

#include <future>

#include "tests/net/etcd/error_of.h"
#include "tests/net/resolver/fake_dns.h"
#include "tests/support/process.h"

namespace shardclock::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::SizeIs;

constexpr const char* kEmptyReply = R"({"header":{"revision":"1"}})";
constexpr int kHangs = 0;

struct Answer {
  int status;
  std::string body;
};

class FakeEtcd {
 public:
  FakeEtcd(int status, const std::string& body) : FakeEtcd([=](const std::string&) { return Answer{status, body}; }) {}
  explicit FakeEtcd(const std::function<Answer(const std::string& request)>& answer)
      : listener_(checked(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket")) {
    const Address any_port = Address::parse("127.0.0.1", 0);
    checked(bind(listener_.get(), &any_port.any, any_port.size()), "bind");
    checked(listen(listener_.get(), SOMAXCONN), "listen");
    thread_.emplace("fake etcd", [=, this](const StopSignal& stop) {
      std::vector<Descriptor> clients;
      while (is_readable(listener_, stop)) {
        const Descriptor& client = clients.emplace_back(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
        std::string request;
        for (char byte = 0; !is_whole(request);) {
          if (!is_readable(client, stop) || recv(client.get(), &byte, 1, 0) != 1) break;
          request += byte;
        }
        ++requests_;
        const auto [status, body] = answer(request);
        const std::string reply = fmt::format("HTTP/1.1 {} X\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{}",
                                              status, body.size(), body);
        if (status != kHangs) send(client.get(), reply.data(), reply.size(), MSG_NOSIGNAL);
      }
    });
  }

  std::string address() const { return Address::of(listener_.get()).text(); }
  std::string url() const { return "http://" + address(); }
  int requests() const { return requests_; }

 private:
  // Its body is one JSON object, with no braces in its strings.
  static bool is_whole(const std::string& request) {
    return request.ends_with('}') && std::ranges::count(request, '{') == std::ranges::count(request, '}');
  }
  static bool is_readable(const Descriptor& socket, const StopSignal& stop) {
    std::array<pollfd, 2> events{{{socket.get(), POLLIN}, {stop.fd(), POLLIN}}};
    return poll(events.data(), events.size(), -1) > 0 && !stop.raised();
  }

  Descriptor listener_;
  std::atomic<int> requests_ = 0;
  std::optional<Worker> thread_;
};

TEST(EtcdClient, EachAddressOfANameIsAnEndpointAndItStaysWithTheOneThatServes) {
  const FakeEtcd leaderless(200, R"({"error":{"grpc_code":14,"message":"etcdserver: no leader"}})");
  const FakeEtcd stranger(200, "<html>"), sound(200, R"({"result":{"TTL":"3"}})");
  FakeDns dns;
  dns.answer("etcd", {leaderless.address(), stranger.address(), sound.address()});
  etcd::Client client({{"http://etcd:2379"}}, dns);
  for (int i = 0; i < 3; ++i) EXPECT_TRUE(client.renew(1));
  EXPECT_EQ(leaderless.requests(), 1);
  EXPECT_EQ(stranger.requests(), 1);
}

TEST(EtcdClient, ASilentNameHoldsUpNeitherAnotherEndpointNorAStop) {
  const FakeEtcd sound(200, kEmptyReply);
  FakeDns dns;
  dns.silence("etcd");
  EXPECT_FALSE(etcd::Client({{"http://etcd:2379", sound.url()}}, dns).is_full());

  StopSignal stop;
  stop.raise();
  etcd::Client client({{"http://etcd:2379"}}, dns);
  client.give_up_on(stop);
  EXPECT_THAT(error_of([&] { client.is_full(); }), HasSubstr("http://etcd:2379: DNS has not answered"));
}

// A busy machine may be late, so it has several tries. Waiting for one of libcurl's timers would fail them all.
TEST(EtcdClient, AStopAtOnceEndsARequestToAHungEtcd) {
  using namespace std::chrono_literals;
  const FakeEtcd hung(kHangs, "");
  etcd::Client client({{hung.url()}});
  EXPECT_TRUE(eventually([&] {
    StopSignal stop;
    client.give_up_on(stop);
    auto error = std::async(std::launch::async, [&] { return error_of([&] { client.is_full(); }); });
    const bool was_waiting = error.wait_for(300ms) == std::future_status::timeout;
    stop.raise();
    return was_waiting && error.wait_for(50ms) == std::future_status::ready &&
           error.get().find("given up") != std::string::npos;
  }));
}

TEST(EtcdClient, AHungEndpointIsLeftForTheNext) {
  const FakeEtcd hung(kHangs, ""), sound(200, kEmptyReply);
  EXPECT_FALSE(etcd::Client({{hung.url(), sound.url()}}).is_full());
  EXPECT_EQ(hung.requests(), 1);
}

TEST(EtcdClient, AFullEtcdThatRefusesEveryTransactionIsReadRangeByRangeAtOneRevision) {
  const FakeEtcd full([](const std::string& request) -> Answer {
    if (request.starts_with("POST /v3/kv/txn")) return {429, R"({"message":"mvcc: database space exceeded"})"};
    if (request.ends_with(R"("revision":"0"})")) return {200, R"({"header":{"revision":"7"},"kvs":[{}]})"};
    if (request.ends_with(R"("revision":"7"})")) return {200, R"({"header":{"revision":"8"},"kvs":[{},{}]})"};
    return {500, ""};
  });
  EXPECT_THAT(etcd::Client({{full.url()}}).read({{"a"}, {"b", 9}, {"c", 9}}),
              testing::ElementsAre(SizeIs(1), SizeIs(2), SizeIs(2)));
}

TEST(EtcdClient, AWriteIsNotSaidToHaveFailedIfAnotherEndpointMayHaveMadeIt) {
  const FakeEtcd late(503, R"({"message":"etcdserver: request timed out"})"), sound(200, kEmptyReply);
  etcd::Client client({{late.url(), sound.url()}});
  EXPECT_THAT(error_of([&] { client.write({{"key", 1}}, {}); }), HasSubstr("may or may not"));
  EXPECT_FALSE(client.write({{"key", 1}}, {}));
}

TEST(EtcdClient, AReplyOfAnotherShapeIsAnErrorOnOneLine) {
  const auto with_entry = [](const std::string& entry) {
    return R"({"responses":[{"response_range":{"kvs":[)" + entry + "]}}]}";
  };
  const std::vector<std::string> bodies = {"",
                                           "a\nb\xff",
                                           "[]",
                                           "7",
                                           "{}",
                                           R"({"error":[]})",
                                           with_entry(R"({"key":"YQ="})"),
                                           with_entry(R"({"key":"!!!!"})"),
                                           with_entry(R"({"key":"éé"})"),
                                           with_entry(R"({"lease":"1x"})"),
                                           with_entry(R"({"lease":1})"),
                                           with_entry(std::string(100'000, '[') + std::string(100'000, ']'))};
  for (const std::string& body : bodies) {
    const FakeEtcd odd(200, body);
    EXPECT_THAT(error_of([&] { etcd::Client({{odd.url()}}).read({{"key"}}); }),
                AllOf(HasSubstr("unexpected reply"), Not(HasSubstr("\n"))))
        << body.substr(0, 80);
  }
  const FakeEtcd endless(200, std::string(5 << 20, ' '));
  EXPECT_THAT(error_of([&] { etcd::Client({{endless.url()}}).is_full(); }), HasSubstr("larger than 4 MiB"));
}

TEST(EtcdClient, BadSettingsAreRefusedAndNoMessageShowsAPassword) {
  for (const char* url : {"", "etcd:2379", "ftp://etcd", "http://", "http://etcd:99999"}) {
    EXPECT_THROW(etcd::Client({{url}}, FakeDns()), std::invalid_argument) << url;
  }
  EXPECT_THROW(etcd::Client({.urls = {"https://127.0.0.1"}, .ca_file = "/no/such/file"}), SystemError);
  const FakeEtcd broken(500, "");
  EXPECT_THAT(error_of([&] { etcd::Client({{"http://me:secret@" + broken.address()}}).is_full(); }),
              AllOf(HasSubstr(broken.url() + ": HTTP 500"), Not(HasSubstr("secret"))));
}

}  // namespace
}  // namespace shardclock::test
