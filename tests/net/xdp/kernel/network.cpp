#include "tests/net/xdp/kernel/network.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/if_ether.h>
#include <net/if.h>
#include <netpacket/packet.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/utsname.h>

#include <cstring>
#include <iterator>

#include "net/socket/thread.h"

namespace shardclock::test {
namespace {

std::string run_or_throw(const std::string& command, const std::function<void()>& prepare = {}) {
  std::istringstream text(command);
  const Outcome outcome = run({std::istream_iterator<std::string>(text), {}}, prepare);
  if (outcome.status != 0) throw std::runtime_error(command + ": " + outcome.err);
  return outcome.out;
}

}  // namespace

void NetworkTest::SetUp() {
  if (geteuid() != 0 || prctl(PR_CAPBSET_READ, CAP_BPF) != 1 || unshare(CLONE_NEWNET) != 0) {
    GTEST_SKIP() << "needs root, to make network namespaces and load BPF";
  }
  server_namespace_ = Descriptor(checked(open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC), "open"));
  checked(unshare(CLONE_NEWNET), "unshare");
  on_server("ip link add s0 address 02:00:00:00:00:01 type veth peer name c0 address 02:00:00:00:00:02 netns " +
            std::to_string(getpid()));
  for (const char* command : {"ethtool -K c0 gro on", "ip address add 10.0.0.2/24 dev c0",
                              "ip address add fd00::2/64 dev c0 nodad", "ip link set c0 up"}) {
    on_client(command);
  }
  // Without `tx off` the reactors' replies would arrive with their checksums unfinished.
  for (const char* command :
       {"ethtool -K s0 tx off", "ip link set lo up", "ip link set s0 up", "ip address add 10.0.0.1/24 dev s0",
        "ip address add fd00::1/64 dev s0 nodad", "ip neighbour add 10.0.0.2 lladdr 02:00:00:00:00:02 dev s0",
        "ip neighbour add fd00::2 lladdr 02:00:00:00:00:02 dev s0", "ip route add default via 10.0.0.2",
        "ip -6 route add default via fd00::2"}) {
    on_server(command);
  }
  const auto is_up = [](const std::string& link) { return link.find("state UP") != std::string::npos; };
  ASSERT_TRUE(eventually([&] { return is_up(on_client("ip link show c0")) && is_up(on_server("ip link show s0")); }));

  wire_ = Descriptor(checked(socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0), "socket"));
  const sockaddr_ll link{AF_PACKET, htons(ETH_P_ALL), static_cast<int>(if_nametoindex("c0"))};
  checked(bind(wire_.get(), reinterpret_cast<const sockaddr*>(&link), sizeof link), "bind");
}

void NetworkTest::enter_server() const { checked(setns(server_namespace_.get(), CLONE_NEWNET), "setns"); }

std::string NetworkTest::on_server(const std::string& command) const {
  return run_or_throw(command, [this] { enter_server(); });
}

std::string NetworkTest::on_client(const std::string& command) { return run_or_throw(command); }

void NetworkTest::serve(const Words& options, const std::function<void()>& prepare) {
  const Words all = options + Words{"--listen", "[::]:12300", "--cores", std::to_string(allowed_cores().back())};
  const auto in_namespace = [&] {
    enter_server();
    if (prepare) prepare();
  };
  if (daemon_) return daemon_->start(all, in_namespace);
  daemon_ = std::make_unique<Daemon>(all, in_namespace);
}

std::string NetworkTest::refusal(const Words& options, const std::function<void()>& prepare) const {
  const TempDir home;
  Process process(
      Words{built("shardclock"), "serve", "--admin", "off", "--state-dir", home / "state", "--run-dir", home / "run"} +
          options,
      [&] {
        enter_server();
        if (prepare) prepare();
      });
  EXPECT_TRUE(eventually([&] { return !process.running(); }));
  const Outcome outcome = process.stop();
  EXPECT_NE(outcome.status, 0);
  return outcome.err;
}

Tally NetworkTest::xdp_tally() const {
  for (const RowStats& row : daemon_->stats().rows) {
    if (row.transport == Transport::xdp) return row.tally;
  }
  return {};
}

void NetworkTest::send(const Bytes& frame) const {
  checked(::send(wire_.get(), frame.data(), frame.size(), 0), "send");
}

std::optional<Packet> NetworkTest::receive(Nanos deadline) const {
  pollfd event{.fd = wire_.get(), .events = POLLIN};
  while (poll(&event, 1, static_cast<int>(deadline / kMillisecond)) > 0) {
    Bytes frame(2048);
    frame.resize(checked(recv(wire_.get(), frame.data(), frame.size(), 0), "recv"));
    if (auto packet = Packet::read(frame); packet && packet->from.mac != kRouterMac) return packet;
  }
  return std::nullopt;
}

bool NetworkTest::xdp_answers(const Packet& request) {
  const uint64_t before = xdp_tally().answered();
  return eventually([&] {
    send(request.frame());
    const std::optional<Packet> reply = receive(200 * kMillisecond);
    return reply && reply->from == request.to && reply->to == request.from && xdp_tally().answered() > before;
  });
}

bool NetworkTest::falls_silent(const Packet& request) const {
  return eventually([&] {
    send(request.frame());
    return !receive(200 * kMillisecond);
  });
}

std::string NetworkTest::veth_mode() {
  utsname system{};
  uname(&system);
  return strverscmp(system.release, "6.3") < 0 ? "generic" : "native";
}

}  // namespace shardclock::test
