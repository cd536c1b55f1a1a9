// Any frame is passed on unchanged, dropped under one verdict, or turned into a sound reply to its sender.
#include <numeric>

#include "tests/fuzz/fuzz.h"
#include "tests/net/xdp/fake_kernel.h"

using namespace shardclock;
using namespace shardclock::test;

namespace {

Bytes make_frame(FuzzedDataProvider& input, const Session& session) {
  Bytes payload(input.ConsumeBool() ? native::kSize : ntp::kSize);
  if (payload.size() == ntp::kSize) {
    ntp::write_request(payload.data(), 1);
  } else {
    native::write_request(payload.data(), 1, input.ConsumeBool() ? session : Session{});
  }
  fuzz::damage(input, payload.data(), payload.size());
  if (input.ConsumeBool()) payload.resize(input.ConsumeIntegral<uint8_t>());

  Packet packet = packet_to_server(input.ConsumeBool(), payload);
  if (input.ConsumeBool()) packet.vlan = input.ConsumeIntegral<uint16_t>();
  packet.checksum = static_cast<Checksum>(input.ConsumeIntegralInRange(0, 3));
  input.ConsumeData(packet.from.ip.data(), input.ConsumeIntegralInRange<size_t>(0, packet.from.ip.size()));
  Bytes frame = packet.frame();
  fuzz::damage(input, frame.data(), frame.size());
  if (input.ConsumeBool()) frame.resize(input.ConsumeIntegralInRange(1, 255));  // An empty vector has no address.
  return frame;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  // Made once, because clearing its limiter would take most of the time. With no limit, no input affects the next.
  static FakeKernel kernel;
  kernel.parameters.policy.limit = RateLimit::off();
  auto& verdicts = kernel.state->verdicts;
  std::fill(std::begin(verdicts), std::end(verdicts), uint64_t{0});
  const ServerKey key = kernel.parameters.policy.keys.keys[0] = ServerKey::derive(1, {2, 3});
  const Bytes request = make_frame(input, key.issuer(Signer::player).mint(4, ShardTime(2 * kDay)));
  Bytes frame = request;  // A copy has no spare capacity, so ASan sees any access past the end.

  const xdp::Action action = kernel.run(frame);

  REQUIRE(std::accumulate(std::begin(verdicts), std::end(verdicts), uint64_t{0}) == (action != xdp::Action::pass));
  REQUIRE(verdicts[static_cast<size_t>(Verdict::answered)] == (action == xdp::Action::send_back));
  if (action != xdp::Action::send_back) {
    REQUIRE(frame == request);
    return 0;
  }
  const std::optional<Packet> reply = Packet::read(frame);
  REQUIRE(reply && reply->from == packet_to_server(reply->v6(), {}).to);
  REQUIRE(reply && reply->to.mac == slice(request, 6, 6) && reply->to.port == word_at(request, reply->udp_at()));
  return 0;
}
