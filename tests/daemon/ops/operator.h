// What an operator does to a daemon.
#pragma once

#include <gmock/gmock.h>

#include "engine/keys/key_file.h"
#include "engine/sdk/session_text.h"
#include "tests/support/daemon.h"

namespace shardclock::test {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

inline size_t occurrences(const std::string& text, const std::string& part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != text.npos; at = text.find(part, at + 1)) ++count;
  return count;
}

// Returns once the daemon has said how it went.
inline void reload(Daemon& daemon) {
  const size_t before = occurrences(daemon.log(), "reloaded");
  daemon.process().signal(SIGHUP);
  ASSERT_TRUE(eventually([&] { return occurrences(daemon.log(), "reloaded") > before; }));
}

// The verdict that one request gets.
inline Verdict verdict_on(Daemon& daemon, const Bytes& request) {
  const Tally before = daemon.stats().total;
  const UdpSocket socket(daemon.address());
  socket.send(request);
  EXPECT_TRUE(eventually([&] { return daemon.stats().total.received() > before.received(); }));
  Tally change = daemon.stats().total;
  change -= before;
  return static_cast<Verdict>(std::find(change.verdicts.begin(), change.verdicts.end(), 1) - change.verdicts.begin());
}

// A directory with a key file in it.
class Keyed : public testing::Test {
 protected:
  Keyed() { EXPECT_EQ(shardclock({"keygen", keys_}).status, 0); }

  Session session(const Words& options = {"--expires", "1d"}) const {
    const Outcome outcome = shardclock(Words{"token", "--key-file", keys_} + options);
    EXPECT_EQ(outcome.err, "");
    return parse_session(outcome.out).value();
  }

  TempDir home_;
  const std::string keys_ = home_ / "cluster.key";
  const std::string config_ = home_ / "shardclock.toml";
};

}  // namespace shardclock::test
