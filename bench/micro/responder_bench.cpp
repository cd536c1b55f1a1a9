// The responder and the limiter, with no socket.
#include <benchmark/benchmark.h>

#include <memory>

#include "engine/wire/responder.h"

namespace shardclock {
namespace {

// Visits `count` addresses, a power of two, in a scattered order.
Source next_source(uint32_t& step, int64_t count) {
  return Source::ipv4(__builtin_bswap32(0x6440'0000 + (++step * 2'654'435'761U & (count - 1))));
}

enum class Request { ntp, native, signed_native };

// decide() and finish(), limiter on, at a simulated million requests a second.
void Respond(benchmark::State& state, Request kind) {
  Policy policy{.limiter_seed = 0x1234'5678'9abc'def1};
  policy.keys.keys[0] = ServerKey::derive(1, {3, 4});
  const Session session = policy.keys.keys[0].issuer(Signer::player).mint(7, ShardTime(1000 * kDay));
  uint8_t request[kMaxPacketSize], reply[kMaxPacketSize];
  size_t size = kind == Request::ntp ? ntp::kSize : native::kSize;
  kind == Request::ntp ? ntp::write_request(request, 1)
                       : native::write_request(request, 1, kind == Request::native ? Session{} : session);
  ClockFacts facts{.timeline = 1, .utc_offset = 1'800'000'000 * kSecond, .state = State::synced, .stratum = 3};
  const auto limiter = std::make_unique<Limiter>();
  ShardTime now(kDay);
  uint32_t step = 0;
  // Escaped, so that the compiler cannot fold any input in.
  for (void* input : std::initializer_list<void*>{request, reply, &policy, &facts, &size})
    benchmark::DoNotOptimize(input);
  for ([[maybe_unused]] auto _ : state) {
    now += kMicrosecond;
    const Decision decision = decide(request, size, next_source(step, state.range(0)), now, policy, *limiter);
    if (decision.verdict != Verdict::answered) return state.SkipWithError("a request was rejected");
    finish(decision, now + 100, facts, reply);
    benchmark::ClobberMemory();
  }
}
BENCHMARK_CAPTURE(Respond, ntp, Request::ntp)->Arg(1 << 10)->Arg(1 << 17)->Arg(1 << 22);
BENCHMARK_CAPTURE(Respond, native, Request::native)->Arg(1 << 10)->Arg(1 << 17)->Arg(1 << 22);
BENCHMARK_CAPTURE(Respond, signed, Request::signed_native)->Arg(1 << 17);

// One source is a flood, far over its limit.
void Limit(benchmark::State& state) {
  const auto limiter = std::make_unique<Limiter>();
  ShardTime now(kDay);
  uint32_t step = 0;
  for ([[maybe_unused]] auto _ : state) {
    benchmark::DoNotOptimize(limiter->admit(next_source(step, state.range(0)).network, now += kMicrosecond, {}, 99));
  }
}
BENCHMARK(Limit)->Arg(1)->Arg(1 << 10)->Arg(1 << 17)->Arg(1 << 22);

}  // namespace
}  // namespace shardclock
