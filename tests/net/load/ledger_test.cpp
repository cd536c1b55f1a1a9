#include "net/load/ledger.h"

#include <gtest/gtest.h>

#include <memory>
#include <random>
#include <set>

#include "engine/wire/responder.h"
#include "net/load/generator.h"

namespace shardclock {
namespace {

using Bytes = std::vector<uint8_t>;

constexpr HostTime kStart(5 * kSecond);
constexpr size_t kWindow = 8;
const ServerKey kKey = ServerKey::derive(7, {1, 2});

// A ledger, and the real responder to answer it.
struct Exchange {
  Ledger ledger;
  ClockFacts facts = {.timeline = 1, .state = State::synced, .stratum = 2};
  Policy policy = {.keys = {{kKey}}};
  std::unique_ptr<Limiter> limiter = std::make_unique<Limiter>();
  Decision last;

  explicit Exchange(const Crowd& crowd) : ledger(crowd, kSecond, kWindow, UINT64_MAX - 2) {}

  Bytes ask(Nanos in_server = 10 * kMicrosecond) {
    Bytes bytes(kMaxPacketSize);
    const size_t size = ledger.write_request(bytes.data(), kStart);
    last = decide(bytes.data(), size, {.loopback = true}, ShardTime(kHour), policy, *limiter);
    EXPECT_EQ(last.verdict, Verdict::answered);
    bytes.resize(finish(last, last.t2 + in_server, facts, bytes.data()));
    return bytes;
  }
  void deliver(const Bytes& reply, Nanos round_trip = 50 * kMicrosecond) { ledger.receive(reply, kStart + round_trip); }
  const LoadTally& tally() const { return ledger.tally(); }
};

class EveryFormat : public testing::TestWithParam<int> {
 protected:
  const Crowd crowds[3] = {{}, {.ntp = true}, {.key = kKey.issuer(Signer::player)}};
  Exchange exchange{crowds[GetParam()]};
  const LoadTally& tally = exchange.tally();
};
INSTANTIATE_TEST_SUITE_P(Ledger, EveryFormat, testing::Range(0, 3));

TEST_P(EveryFormat, SplitsTheRoundTripAtTheServersStamps) {
  for (int i = 0; i < 20; ++i) exchange.deliver(exchange.ask());
  EXPECT_EQ(tally.answered, 20);
  EXPECT_EQ(tally.lost(), 0);
  EXPECT_EQ(tally.round_trip.percentile(0.5), 50'000);
  EXPECT_NEAR(tally.in_server.percentile(0.5), 10'000, 1);
  EXPECT_NEAR(tally.outside.percentile(0.5), 40'000, 1);
}

TEST_P(EveryFormat, ADuplicateDoesNotMakeUpForALoss) {
  exchange.ask();
  const Bytes reply = exchange.ask();
  exchange.deliver(reply);
  exchange.deliver(reply);
  EXPECT_EQ(tally.lost(), 1);
  EXPECT_EQ(tally.count(Flaw::duplicate), 1);
  EXPECT_EQ(tally.wrong(), 0);
}

TEST_P(EveryFormat, AReplyPastTheTimeoutOrTheWindowIsLate) {
  exchange.deliver(exchange.ask(), kSecond + 1);
  const Bytes too_old = exchange.ask(), oldest = exchange.ask();
  for (size_t i = 1; i < kWindow; ++i) exchange.ask();
  exchange.deliver(too_old);
  EXPECT_EQ(tally.count(Flaw::late), 2);
  exchange.deliver(oldest, kSecond);
  EXPECT_EQ(tally.answered, 1);
}

TEST_P(EveryFormat, MoreTimeInTheServerThanTheRoundTripIsImpossible) {
  exchange.deliver(exchange.ask(60 * kMicrosecond), 50 * kMicrosecond);
  EXPECT_EQ(tally.count(Flaw::impossible), 1);
  EXPECT_EQ(tally.answered, 0);
}

TEST_P(EveryFormat, AnUnsyncedReplyIsNoAnswer) {
  exchange.facts.state = State::unsynced;
  exchange.deliver(exchange.ask());
  EXPECT_EQ(tally.count(Flaw::unsynced), 1);
  EXPECT_EQ(tally.lost(), 1);
}

TEST_P(EveryFormat, AReplyToNoRequestOrOfAnotherSizeIsWrong) {
  Exchange other(crowds[GetParam()]);
  exchange.deliver(other.ask());
  EXPECT_EQ(tally.count(Flaw::unknown_nonce), 1);
  Bytes reply = exchange.ask();
  reply.push_back(0);
  exchange.deliver(reply);
  exchange.deliver({});
  EXPECT_EQ(tally.count(Flaw::malformed), 2);
  EXPECT_EQ(tally.wrong(), 3);
}

TEST(Ledger, T3BeforeT2IsImpossible) {
  Exchange exchange({});
  Bytes reply = exchange.ask();
  store<int64_t>(&reply[native::kT3At], INT64_MIN);
  exchange.deliver(reply);
  reply = exchange.ask();
  store<int64_t>(&reply[native::kT3At], kHour - 1);
  exchange.deliver(reply);
  EXPECT_EQ(exchange.tally().count(Flaw::impossible), 2);
}

TEST(Ledger, EachClientSignsWithItsOwnSessionAndChecksItsReplies) {
  Exchange exchange({.clients = 3, .key = kKey.issuer(Signer::player)});
  std::set<uint64_t> sessions;
  for (int i = 0; i < 6; ++i) {
    Bytes reply = exchange.ask();
    sessions.insert(exchange.last.session.id);
    reply[native::kT2At] ^= 1;
    exchange.deliver(reply);
  }
  EXPECT_EQ(sessions.size(), 3);
  EXPECT_EQ(exchange.tally().count(Flaw::bad_mac), 6);
}

TEST(Latencies, PercentilesAreRoundedUpByLessThanOnePercent) {
  std::mt19937_64 random(1);
  std::vector<Nanos> delays = {0, INT64_MAX};
  while (delays.size() < 1024) delays.push_back(static_cast<Nanos>(random() >> (1 + random() % 63)));
  Latencies latencies;
  EXPECT_EQ(latencies.percentile(0.99), 0);
  for (const Nanos delay : delays) latencies.add(delay);
  std::sort(delays.begin(), delays.end());
  for (size_t rank = 1; rank <= delays.size(); ++rank) {
    const Nanos exact = delays[rank - 1], found = latencies.percentile(static_cast<double>(rank) / 1024);
    EXPECT_GE(found, exact);
    EXPECT_LE(found - exact, exact / 100);
  }
}

TEST(LoadPlan, TheScheduleIsExactFromTheSlowestRunToTheLargest) {
  EXPECT_EQ(LoadPlan{.rate = 1}.due_within(1), 1);
  EXPECT_EQ(LoadPlan{.rate = 3}.due_within(10 * kSecond), 30);
  EXPECT_EQ(LoadPlan{.rate = LoadPlan::kMaxRate}.due_within(LoadPlan::kMaxDuration), LoadPlan::kMaxRate * 86'400);
}

}  // namespace
}  // namespace shardclock
