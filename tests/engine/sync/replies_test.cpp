// Replies that must not move the clock, sessions, and the limits of the API.
#include <shardclock/client.hpp>

#include "engine/sdk/session_text.h"
#include "tests/engine/sync/world.h"

namespace shardclock::test {
namespace {

constexpr IssuingKey kIssuer{Signer::player, 1, {11, 22}};

class Replies : public testing::Test {
 protected:
  Replies() { world.run(9900 * kMs); }

  // Stamped a second off, so that it would show.
  Packet false_reply() {
    return world.server().reply_to(world.next_request(), world.truth() + kSecond, world.truth() + kSecond);
  }
  Packet true_reply() {
    const Packet request = world.next_request();
    return world.server().reply_to(request, world.truth(), world.truth());
  }

  void expect_rejected(const Packet& reply, shardclock_outcome outcome) {
    const Nanos later = world.local() + 5 * kSecond, shown = shardclock_client_time_at(world.client(), later);
    const uint64_t count = shardclock_client_count(world.client(), outcome);
    EXPECT_STREQ(shardclock_outcome_name(world.receive(reply)), shardclock_outcome_name(outcome));
    EXPECT_EQ(shardclock_client_count(world.client(), outcome), count + 1);
    EXPECT_EQ(shardclock_client_time_at(world.client(), later), shown);
  }

  void use(const Session& session) {
    ASSERT_EQ(shardclock_client_set_session(world.client(), format_session(session).c_str()), 0);
    world.server().session = session;
  }

  World world;
};

TEST_F(Replies, ASecondCopyIsADuplicate) {
  const Packet reply = true_reply();
  EXPECT_EQ(world.receive(reply), SHARDCLOCK_ACCEPTED);
  expect_rejected(reply, SHARDCLOCK_DUPLICATE);
}

TEST_F(Replies, ASecondAnswerToOneRequestIsADuplicateWhateverItsStamps) {
  const Packet request = world.next_request();
  const Nanos now = world.truth();
  EXPECT_EQ(world.receive(world.server().reply_to(request, now, now)), SHARDCLOCK_ACCEPTED);
  expect_rejected(world.server().reply_to(request, now + kSecond, now + kSecond), SHARDCLOCK_DUPLICATE);
}

TEST_F(Replies, OneThatWasOvertakenIsReordered) {
  const Packet slow = false_reply();
  EXPECT_EQ(world.receive(true_reply()), SHARDCLOCK_ACCEPTED);
  expect_rejected(slow, SHARDCLOCK_REORDERED);
}

TEST_F(Replies, OneAfterTenSecondsIsTooLate) {
  const Packet reply = false_reply();
  world.idle(10 * kSecond + 1);
  expect_rejected(reply, SHARDCLOCK_TOO_LATE);
}

TEST_F(Replies, AnyOtherNonceIsUnknownAndLeavesTheRealReplyWelcome) {
  const Packet reply = true_reply();
  for (size_t bit = 0; bit < 64; ++bit) {
    Packet forged = reply;
    forged[native::kNonceAt + bit / 8] ^= 1 << bit % 8;
    expect_rejected(forged, SHARDCLOCK_UNKNOWN_NONCE);
  }
  EXPECT_EQ(world.receive(reply), SHARDCLOCK_ACCEPTED);
}

TEST_F(Replies, StampsThatNoServerCouldGiveAreImpossible) {
  const Nanos now = world.truth();
  for (const auto& [t2, t3] :
       {std::pair{now, now - 1}, {now, now + kMs}, {INT64_MIN, INT64_MAX}, {INT64_MAX, INT64_MAX}}) {
    expect_rejected(world.server().reply_to(world.next_request(), t2, t3), SHARDCLOCK_IMPOSSIBLE);
  }
}

TEST_F(Replies, AnUnsyncedServerGivesNoTime) {
  world.server().facts.state = State::unsynced;
  expect_rejected(false_reply(), SHARDCLOCK_SERVER_UNSYNCED);
  EXPECT_EQ(world.status(0).state, SHARDCLOCK_UNSYNCED);
}

TEST_F(Replies, AnEchoedRequestOrAWrongSizeIsMalformed) {
  expect_rejected(world.next_request(), SHARDCLOCK_MALFORMED);
  EXPECT_EQ(shardclock_client_receive(world.client(), true_reply().data(), 79, world.local()), SHARDCLOCK_MALFORMED);
  EXPECT_EQ(shardclock_client_receive(world.client(), nullptr, 0, world.local()), SHARDCLOCK_MALFORMED);
}

TEST_F(Replies, WithASessionRequestsAreSignedAndNoBitOfAReplyCanBeChanged) {
  const Session session = kIssuer.mint(5, ShardTime(kDay));
  use(session);
  const Packet request = world.next_request();
  EXPECT_EQ(load<uint64_t>(&request[native::kMacAt]), native::request_mac(session.key, request.data()));
  const Packet reply = world.server().reply_to(request, world.truth(), world.truth());
  for (size_t bit = 0; bit < 8 * reply.size(); ++bit) {
    Packet forged = reply;
    forged[bit / 8] ^= 1 << bit % 8;
    expect_rejected(forged, bit < 32 ? SHARDCLOCK_MALFORMED : SHARDCLOCK_BAD_MAC);
  }
  expect_rejected(FakeServer().reply_to(request, 5, 5), SHARDCLOCK_BAD_MAC);
  EXPECT_EQ(world.receive(reply), SHARDCLOCK_ACCEPTED);
}

TEST_F(Replies, RenewingASessionLosesNoReplyAndClearsItsExpiry) {
  use(kIssuer.mint(5, ShardTime(kSecond)));
  EXPECT_EQ(world.read().flags, SHARDCLOCK_SESSION_EXPIRED);
  const Packet on_its_way = true_reply();
  use(kIssuer.mint(6, ShardTime(kDay)));
  EXPECT_EQ(shardclock_client_set_session(world.client(), "nonsense"), -1);
  EXPECT_EQ(world.receive(on_its_way), SHARDCLOCK_ACCEPTED);
  EXPECT_EQ(world.receive(true_reply()), SHARDCLOCK_ACCEPTED);
  EXPECT_EQ(world.read().flags, 0U);
}

// Under UndefinedBehaviorSanitizer this also shows that nothing overflows.
TEST(Client, KeepsItsReadingsInOrderUnderAnyStampsAndLocalTimes) {
  std::mt19937_64 random(3);
  const auto wild = [&] { return static_cast<int64_t>(random()) >> random() % 64; };
  const auto moved = [&](int64_t time, uint64_t one_in) {
    if (random() % one_in != 0) return time;
    return random() % 2 == 0 ? wild() : static_cast<int64_t>(static_cast<uint64_t>(time) + wild());
  };
  for (uint32_t round = 0; round < 300; ++round) {
    World world({.servers = 1 + round % 4, .filter = round % 3, .max_drift_ppm = round % 5 == 0 ? 100'000 : 0},
                round + 1);
    const uint64_t calm = 3 + round;
    Nanos local = 0, offset = 0;
    Packet request{};
    for (int step = 0; step < 300; ++step) {
      local = moved(local, calm);
      offset = moved(offset, calm) % (int64_t{1} << 61);
      local = local % (int64_t{1} << 62) + static_cast<Nanos>(random() % (3 * kSecond));
      while (shardclock_client_poll(world.client(), local, request.data()) >= 0) {
        FakeServer& server = world.server();
        server.facts.error = random() % 4 == 0 ? wild() & native::kMaxError : 0;
        server.facts.utc_offset = moved(0, calm);
        const Nanos delay = wild() % kSecond, stamp = moved(local + offset + delay / 3, calm);
        const Packet reply = server.reply_to(request, stamp, moved(stamp, calm));
        shardclock_client_receive(world.client(), reply.data(), reply.size(), moved(local + delay, calm));
      }
      shardclock_client_reading reading;
      if (shardclock_client_read(world.client(), moved(local, 4), &reading) == SHARDCLOCK_UNSYNCED) continue;
      ASSERT_LE(reading.earliest_ns, reading.shard_ns);
      ASSERT_LE(reading.shard_ns, reading.latest_ns);
      ASSERT_LE(std::abs(reading.drift_ppm), 17e6);
    }
  }
}

TEST(Client, RefusesAConfigOrAHintOutOfRange) {
  for (const client_config& config : {client_config{.servers = 17},
                                      {.filter = 3},
                                      {.max_drift_ppm = -1},
                                      {.resolution_ns = 2 * kSecond},
                                      {.burst_interval_ns = 5},
                                      {.interval_ns = kDay}}) {
    EXPECT_EQ(shardclock_client_create(&config), nullptr);
    EXPECT_EQ(errno, EINVAL);
  }
  EXPECT_THROW(client({.servers = 17}), std::system_error);
  EXPECT_THROW(client().hint(shard_time(), {0, 1}, host_time()), std::invalid_argument);
  EXPECT_THROW(client().hint(shard_time::max(), {}, host_time()), std::invalid_argument);
}

TEST(Client, TwoClientsSendDifferentNonces) {
  EXPECT_NE(client().poll(host_time())->bytes, client().poll(host_time())->bytes);
}

TEST(Client, TheCppApiGivesTheWorkedExample) {
  using std::chrono::milliseconds;
  client client;
  const host_time t1(milliseconds(1000)), t4(milliseconds(1120));
  EXPECT_FALSE(client.read(t1));
  FakeServer server;
  server.facts.utc_offset = kDay;
  const Packet reply = server.reply_to(client.poll(t1)->bytes, 1050 * kMs, 1060 * kMs);
  ASSERT_EQ(client.receive(reply.data(), reply.size(), t4), SHARDCLOCK_ACCEPTED);
  EXPECT_EQ(client.status(t4).rtt_ns, 110 * kMs);
  EXPECT_EQ(client.time(t4), shard_time(milliseconds(1120 - 5)));
  EXPECT_EQ(client.read(t4)->utc, wall_time(duration(kDay + 1115 * kMs)));
  EXPECT_EQ(client.next_poll(), t1 + milliseconds(500));
}

}  // namespace
}  // namespace shardclock::test
