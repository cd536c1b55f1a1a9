// The list of members in the shared state.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "engine/replication/consensus.h"

namespace shardclock::cluster {
namespace {

// A larger state could be neither sent to a member nor read back from the disk.
TEST(MemberList, TakesInOverAThousandHostsAndLeavesRoomForEveryClock) {
  constexpr uint32_t kRoot = 1, kHosts = 2500;
  constexpr uint64_t kTimeline = 9;
  const Cookie roots_cookie{.daemon = 7, .at = HostTime(kSecond)};
  const HostTime now = roots_cookie.at;
  const KeyRing keys{{ServerKey::derive(1, {2, 3})}};
  const auto report_of = [](uint32_t host) {
    return Report{
        .name = fmt::format("10.0.{}.{}:12300", host / 256, host % 256), .member = host, .timeline = kTimeline};
  };

  Contacts contacts(kRoot, roots_cookie.daemon);
  contacts.set_keys(keys);
  for (uint32_t host = kRoot + 1; host <= kHosts; ++host) {
    const Message message{.host = host, .echo = roots_cookie, .body = report_of(host)};
    ASSERT_TRUE(contacts.receive(encode_message(message, member_message::kRequest, keys.keys[0]), "way back", now));
  }
  contacts.expire(now);

  Replica replica({.timeline = kTimeline, .commands = std::vector<uint64_t>(SharedState::kRememberedCommands)});
  uint64_t ballot = 0;
  Consensus consensus(replica, ballot, now);
  const Report own = report_of(kRoot);
  consensus.turn(own, contacts, now);
  consensus.reset_members();

  EXPECT_GT(replica.state().members.size(), 1000U);
  EXPECT_LE(replica.bytes().size() + NamedClocks::kMaxEncodedSize + UtcHistory::kMaxEncodedSize,
            SharedState::kMaxEncodedSize);
}

}  // namespace
}  // namespace shardclock::cluster
