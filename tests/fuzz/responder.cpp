// Datagrams of any content, from any source, under any policy.
#include "engine/wire/responder.h"

#include <algorithm>
#include <memory>

#include "tests/fuzz/fuzz.h"

namespace shardclock::fuzz {
namespace {

using Bytes = std::vector<uint8_t>;

constexpr ServerKey key_number(uint8_t id) { return {id, {id, 1}, {id, 2}}; }

Policy any_policy(FuzzedDataProvider& input) {
  Policy policy;
  const auto rate = input.PickValueInArray<int64_t>({0, 1, 3, RateLimit::kDefault, RateLimit::kMax});
  policy.limit = rate == 0 ? RateLimit::off() : RateLimit::per_second(rate);
  policy.require_token = input.ConsumeBool();
  const auto keys = input.ConsumeIntegralInRange<uint8_t>(0, KeyRing::kCapacity);
  for (uint8_t i = 0; i < keys; ++i) policy.keys.keys[i] = key_number(i + 1);
  return policy;
}

ClockFacts any_facts(FuzzedDataProvider& input) {
  return {.timeline = 1,
          .utc_offset = any_magnitude(input) / 2,
          .error = any_magnitude(input) & (INT64_MAX >> 2),
          .state = input.PickValueInArray({State::synced, State::holdover, State::unsynced}),
          .leap = input.PickValueInArray({Leap::none, Leap::insert, Leap::remove}),
          .stratum = input.ConsumeIntegralInRange<uint8_t>(0, kMaxStratum),
          .hops = input.ConsumeIntegralInRange<uint8_t>(0, kMaxStratum)};
}

// `session` becomes the one that the sender holds, if any.
Bytes any_datagram(FuzzedDataProvider& input, Session& session) {
  enum Start { raw, ntp_request, native_request, signed_request, kMaxValue = signed_request };
  const auto start = input.ConsumeEnum<Start>();
  if (start == raw) return input.ConsumeBytes<uint8_t>(input.ConsumeIntegralInRange<size_t>(0, 2 * kMaxPacketSize));
  if (start == signed_request) {
    const ServerKey key = key_number(input.ConsumeIntegralInRange<uint8_t>(0, KeyRing::kCapacity + 1));
    session = key.issuer(input.PickValueInArray({Signer::player, Signer::member}))
                  .mint(input.ConsumeIntegral<uint8_t>(), ShardTime(any_magnitude(input)));
  }
  Bytes bytes(start == ntp_request ? ntp::kSize : native::kSize);
  const auto nonce = input.ConsumeIntegral<uint16_t>();
  start == ntp_request ? ntp::write_request(bytes.data(), nonce) : native::write_request(bytes.data(), nonce, session);
  damage(input, bytes.data(), bytes.size());
  if (input.ConsumeIntegral<uint8_t>() > 224) bytes.resize(input.ConsumeIntegral<uint8_t>());
  return bytes;
}

// Nothing but the sender's own, live session is ever answered as a session.
void check_authentication(const Decision& decision, const Session& held, const Policy& policy) {
  const Session& granted = decision.session;
  REQUIRE(granted.signer != Signer::nobody || !policy.require_token);
  if (granted.signer == Signer::nobody) return;
  REQUIRE(granted.signer == held.signer && granted.id == held.id && granted.expiry == held.expiry);
  REQUIRE(granted.key_id == held.key_id && policy.keys.find(held.key_id) != nullptr);
  REQUIRE(granted.signer == Signer::member || decision.t2 < held.expiry);
}

void check_native_reply(const Bytes& request, const Bytes& bytes, const Decision& decision, const ClockFacts& facts) {
  native::Reply reply;
  REQUIRE(native::read_reply(bytes.data(), bytes.size(), decision.session, reply) == native::ReplyCheck::ok);
  REQUIRE(reply.nonce == load<uint64_t>(&request[native::kNonceAt]));
  if (reply.facts.state == State::unsynced) {
    REQUIRE(reply.t2.ns == 0 && reply.t3.ns == 0);
    return;
  }
  REQUIRE(reply.facts.state == facts.state && reply.facts.error == facts.error);
  REQUIRE(reply.t2 == decision.t2 && reply.t3 >= reply.t2);
}

void check_ntp_reply(const Bytes& request, const Bytes& reply, const ClockFacts& facts) {
  REQUIRE(ntp::is_request(request[0]) && ntp::mode(reply[0]) == ntp::mode(request[0]) + 1);
  REQUIRE(ntp::version(reply[0]) == ntp::version(request[0]));
  REQUIRE(load<uint64_t>(&reply[ntp::kOriginAt]) == load<uint64_t>(&request[ntp::kTransmitAt]));
  REQUIRE((load<uint64_t>(&reply[ntp::kTransmitAt]) == 0) == (facts.state == State::unsynced));
}

void serve_one(FuzzedDataProvider& input, const Policy& policy, const ClockFacts& facts, Limiter& limiter) {
  Session held;
  const Bytes datagram = any_datagram(input, held);
  // A copy of exactly what a transport must hold, so that ASan sees a read past it.
  const Bytes request(datagram.begin(), datagram.begin() + std::min(datagram.size(), kMaxPacketSize));
  Source source = Source::ipv4(input.PickValueInArray<uint32_t>({10, 11, 127}));
  source.to_group = input.ConsumeIntegral<uint8_t>() == 255;
  const ShardTime t2(any_magnitude(input) / 4), t3(any_magnitude(input) / 4);

  const Decision decision = decide(request.data(), datagram.size(), source, t2, policy, limiter);
  REQUIRE(decision.verdict < Verdict::send_failed);
  if (decision.verdict == Verdict::rate_limited) REQUIRE(!source.loopback && policy.limit.interval != 0);
  if (decision.verdict != Verdict::answered) return;
  REQUIRE(!source.to_group);
  check_authentication(decision, held, policy);

  Bytes reply(request.size());  // No room for a reply that is larger than its request.
  reply.resize(finish(decision, t3, facts, reply.data()));
  REQUIRE(reply.size() <= datagram.size());
  decision.is_ntp ? check_ntp_reply(request, reply, facts) : check_native_reply(request, reply, decision, facts);
  REQUIRE(decide(reply.data(), reply.size(), source, t2, policy, limiter).verdict == Verdict::not_a_request);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const auto limiter = std::make_unique<Limiter>();
  std::memset(static_cast<void*>(limiter.get()), 0, sizeof(Limiter));  // An empty table, so that a failure repeats.
  FuzzedDataProvider input(data, size);
  const Policy policy = any_policy(input);
  const ClockFacts facts = any_facts(input);
  while (input.remaining_bytes() > 0) serve_one(input, policy, facts, *limiter);
  return 0;
}

}  // namespace shardclock::fuzz
