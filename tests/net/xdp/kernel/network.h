// Two fresh network namespaces and a veth pair: the server's `s0`, and `c0`, beside which the test itself runs.
#pragma once

#include <gtest/gtest.h>

#include "tests/net/xdp/packet.h"
#include "tests/support/daemon.h"

namespace shardclock::test {

class NetworkTest : public testing::Test {
 protected:
  // Skips the test where it may not make namespaces or load BPF.
  void SetUp() override;

  void enter_server() const;
  // Runs a command, given as words between spaces, and returns what it printed. Throws if it fails.
  std::string on_server(const std::string& command) const;
  static std::string on_client(const std::string& command);

  // Starts or restarts the daemon, with one reactor, on every address.
  void serve(const Words& options, const std::function<void()>& prepare = {});
  // What a daemon prints when it refuses to start with these options.
  std::string refusal(const Words& options, const std::function<void()>& prepare = {}) const;
  Daemon& daemon() { return *daemon_; }
  Tally xdp_tally() const;

  void send(const Bytes& frame) const;
  // The next UDP packet from the server.
  std::optional<Packet> receive(Nanos deadline = 30 * kSecond) const;
  // Asks until XDP, and not a reactor, has answered.
  bool xdp_answers(const Packet& request);
  // Asks until a request stays unanswered.
  bool falls_silent(const Packet& request) const;
  // The mode that s0 gets. Kernels before 6.3 do not tell whether a veth's peer takes native replies.
  static std::string veth_mode();

 private:
  Descriptor server_namespace_;
  Descriptor wire_;
  std::unique_ptr<Daemon> daemon_;
};

}  // namespace shardclock::test
