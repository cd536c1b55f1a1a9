#include "engine/netcode/player_responder.h"

#include <gtest/gtest.h>

namespace shardclock::netcode {
namespace {

constexpr ShardTime kNow(1000 * kSecond);
const NumberedKey kKey{1, {3, 4}};

Session session_of(const NumberedKey& key, uint64_t id, ShardTime expiry = kNow + kHour) {
  return IssuingKey{Signer::player, key.id, key.key}.mint(id, expiry);
}

class GameResponder : public testing::Test {
 protected:
  Answer ask(const Session& session, ShardTime arrived = kNow) {
    std::array<uint8_t, native::kSize> packet{};
    native::write_request(packet.data(), 5, session);
    const Answer answer = responder_.respond(packet, arrived, kNow, facts_, packet.data());
    const bool replied = native::read_reply(packet.data(), packet.size(), session, reply_) == native::ReplyCheck::ok;
    EXPECT_EQ(replied, answer.verdict == Verdict::answered);
    if (!replied) EXPECT_EQ(answer.session_id, 0U);
    return answer;
  }

  PlayerResponder responder_;
  ClockFacts facts_{.timeline = 7, .error = 100, .term = 3, .state = State::synced};
  native::Reply reply_;
};

TEST_F(GameResponder, AnswersWithTheArrivalTheDepartureAndTheHostsFacts) {
  EXPECT_EQ(ask({}, kNow - 40 * kMillisecond).session_id, 0U);
  EXPECT_EQ(reply_.t2, kNow - 40 * kMillisecond);
  EXPECT_EQ(reply_.t3, kNow);
  EXPECT_EQ(reply_.facts.term, 3U);
  EXPECT_EQ(reply_.facts.error, 100 + 5 * kMillisecond);
}

TEST_F(GameResponder, TakesAnArrivalThatCannotBeRightAsNow) {
  for (const int64_t arrived : {INT64_MIN, int64_t{0}, kNow.ns + 1, INT64_MAX}) {
    ask({}, ShardTime(arrived));
    EXPECT_TRUE(reply_.t2 == kNow && reply_.t3 == kNow) << arrived;
  }
}

TEST_F(GameResponder, GivesOnlyVerifiedSessionIds) {
  EXPECT_EQ(ask(session_of(kKey, 42)).verdict, Verdict::unknown_key);
  responder_.add_key(kKey);
  EXPECT_EQ(ask(session_of(kKey, 42)).session_id, 42U);
  EXPECT_EQ(ask({}).verdict, Verdict::token_required);
  EXPECT_EQ(ask(session_of({1, {3, 5}}, 42)).verdict, Verdict::bad_mac);
  EXPECT_EQ(ask(session_of(kKey, 42, kNow)).verdict, Verdict::expired);
}

TEST_F(GameResponder, RefusesAMemberWhateverItsKey) {
  responder_.add_key(kKey);
  for (const SipKey& key : {SipKey{}, kKey.key}) {
    EXPECT_EQ(ask(IssuingKey{Signer::member, kKey.id, key}.mint(42, {})).verdict, Verdict::unknown_key);
  }
}

TEST_F(GameResponder, RefusesNtp) {
  std::array<uint8_t, native::kSize> packet{};
  ntp::write_request(packet.data(), 1);
  EXPECT_EQ(responder_.respond(packet, kNow, kNow, facts_, packet.data()).verdict, Verdict::unknown_format);
}

TEST_F(GameResponder, HoldsFourKeysAndReplacesOneById) {
  for (uint8_t id = 1; id <= 4; ++id) EXPECT_TRUE(responder_.add_key({id, {id, 0}}));
  EXPECT_FALSE(responder_.add_key({5, {5, 0}}));
  EXPECT_TRUE(responder_.add_key(kKey));
  EXPECT_EQ(ask(session_of(kKey, 1)).session_id, 1U);
  EXPECT_EQ(ask(session_of({4, {4, 0}}, 2)).session_id, 2U);
  EXPECT_EQ(ask(session_of({1, {1, 0}}, 3)).verdict, Verdict::bad_mac);
}

}  // namespace
}  // namespace shardclock::netcode
