// Any bytes and any arrival time, into a game server's responder. Only a real session's id comes out.
#include "engine/netcode/player_responder.h"

#include <vector>

#include "tests/fuzz/fuzz.h"

namespace shardclock::fuzz {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  constexpr ShardTime kNow(kDay);
  const NumberedKey kKey{1, {3, 4}};
  constexpr uint64_t kPlayer = 42;
  netcode::PlayerResponder responder;
  const bool has_key = input.ConsumeBool();
  if (has_key) responder.add_key(kKey);

  const Session real = IssuingKey{Signer::player, kKey.id, kKey.key}.mint(kPlayer, kNow + kHour);
  const Session forged = IssuingKey{input.PickValueInArray({Signer::player, Signer::member}), kKey.id}.mint(7, {});
  const Session session = input.PickValueInArray({Session{}, real, forged});
  std::vector<uint8_t> request(native::kSize), reply(native::kSize);
  native::write_request(request.data(), 1, session);
  damage(input, request.data(), request.size());
  const ShardTime arrived(input.ConsumeBool() ? any_magnitude(input) : kNow.ns - input.ConsumeIntegral<uint32_t>());
  if (input.ConsumeBool()) request = input.ConsumeRemainingBytes<uint8_t>();

  const netcode::Answer answer = responder.respond(request, arrived, kNow, {.state = State::synced}, reply.data());
  const bool answered = answer.verdict == Verdict::answered;
  REQUIRE(answer.session_id == (answered && has_key ? kPlayer : 0));
  if (!answered) {
    REQUIRE(reply == std::vector<uint8_t>(native::kSize));
    return 0;
  }
  native::Reply read;
  REQUIRE(request.size() == native::kSize);
  REQUIRE(native::read_reply(reply.data(), reply.size(), has_key ? real : Session{}, read) == native::ReplyCheck::ok);
  REQUIRE((read.t2 == arrived || read.t2 == kNow) && read.t2 <= read.t3 && read.t3 == kNow);
  return 0;
}

}  // namespace shardclock::fuzz
