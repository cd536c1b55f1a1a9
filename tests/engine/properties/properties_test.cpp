// Arithmetic and parsing against independent definitions: 128-bit integers, and libsodium.
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <sodium.h>

#include <cstdlib>

#include "engine/shm/histogram.h"
#include "engine/wire/responder.h"

namespace shardclock {
namespace {

__extension__ using Wide = __int128;

// The same cases on every run, unless RC_PARAMS asks for others.
const int kSeeded = setenv("RC_PARAMS", "seed=1 max_success=2000", 0);

Wide floor_divide(Wide value, Wide divisor) { return value / divisor - (value % divisor < 0 ? 1 : 0); }
int64_t between(int64_t least, int64_t most) { return *rc::gen::resize(100, rc::gen::inRange(least, most + 1)); }

TEST(Property, ARateIsExactForEitherSignAndAnyLength) {
  EXPECT_TRUE(rc::check([](int64_t elapsed) {
    const Rate rate{between(-(int64_t{1} << 31), int64_t{1} << 31)};
    RC_ASSERT(rate.gain(elapsed) == static_cast<int64_t>(floor_divide(Wide{elapsed} * rate.scaled, Wide{1} << 32)));
    RC_ASSERT(rate.gain_rounded_up(elapsed) ==
              static_cast<int64_t>(-floor_divide(-Wide{elapsed} * rate.scaled, Wide{1} << 32)));
  }));
}

TEST(Property, TicksAreExactAtAnyTimeAndRate) {
  EXPECT_TRUE(rc::check([](int64_t any) {
    const TickRate rate{static_cast<uint32_t>(between(1, TickRate::kMaxTerm)),
                        static_cast<uint32_t>(between(1, TickRate::kMaxTerm))};
    const ShardTime time(any / 2);
    const Wide scaled = Wide{time.ns} * rate.ticks, period = Wide{kSecond} * rate.seconds;
    const int64_t tick = rate.tick_at(time);
    RC_ASSERT(tick == static_cast<int64_t>(floor_divide(scaled, period)));
    RC_ASSERT(rate.tick_at(rate.time_of(tick)) == tick);
    RC_ASSERT(rate.tick_at(rate.time_of(tick) - 1) == tick - 1);
    RC_ASSERT(rate.phase_at(time) == static_cast<double>(scaled - tick * period) / static_cast<double>(period));
  }));
}

TEST(Property, SipHashAgreesWithLibsodium) {
  EXPECT_TRUE(rc::check([](uint64_t low, uint64_t high, const std::vector<uint8_t>& message) {
    const SipKey key{low, high};
    SipHasher<false> narrow(key);
    SipHasher<true> wide(key);
    size_t at = 0;
    for (; at + 8 <= message.size(); at += 8) {
      narrow.add(load<uint64_t>(&message[at]));
      wide.add(load<uint64_t>(&message[at]));
    }
    uint64_t tail = 0;
    for (size_t i = at; i < message.size(); ++i) tail |= uint64_t{message[i]} << 8 * (i - at);
    uint8_t expected[16];
    crypto_shorthash_siphash24(expected, message.data(), message.size(), reinterpret_cast<const uint8_t*>(&key));
    RC_ASSERT(narrow.finish(message.size(), tail) == load<uint64_t>(expected));
    crypto_shorthash_siphashx24(expected, message.data(), message.size(), reinterpret_cast<const uint8_t*>(&key));
    const SipKey derived = wide.finish(message.size(), tail);
    RC_ASSERT(derived.low == load<uint64_t>(expected) && derived.high == load<uint64_t>(expected + 8));
  }));
}

TEST(Property, NoReplyIsLargerThanItsRequestOrIsItselfAnswered) {
  static Limiter limiter;
  int answered = 0;
  EXPECT_TRUE(rc::check([&](bool native_header) {
    const int64_t size = *rc::gen::arbitrary<bool>() ? native::kSize : between(0, 100);
    auto request = *rc::gen::container<std::vector<uint8_t>>(size, rc::gen::arbitrary<uint8_t>());
    if (native_header && size >= 8) store(request.data(), native::Header::make(native::Kind::request, {}, 0).word);
    const Decision decision = decide(request.data(), size, {.loopback = true}, {}, {}, limiter);
    if (decision.verdict != Verdict::answered) return;
    ++answered;
    uint8_t reply[kMaxPacketSize];
    const size_t reply_size = finish(decision, {}, {.state = State::synced}, reply);
    RC_ASSERT(reply_size <= request.size());
    RC_ASSERT(decide(reply, reply_size, {}, {}, {}, limiter).verdict == Verdict::not_a_request);
  }));
  EXPECT_GT(answered, 100);
}

TEST(Property, ALengthLiesWithinItsHistogramBucket) {
  EXPECT_TRUE(rc::check([] {
    const Nanos length = between(0, 3 * kSecond) >> between(0, 31);
    const size_t bucket = histogram_bucket(length);
    RC_ASSERT(length < histogram_limit(bucket));
    RC_ASSERT(bucket == 0 || length >= histogram_limit(bucket - 1));
  }));
}

}  // namespace
}  // namespace shardclock
