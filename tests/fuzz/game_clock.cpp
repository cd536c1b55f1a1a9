// A game clock's bytes, as a player takes them from the network, and a stamp's text.
#include "engine/game/byte_form.h"
#include "engine/game/crc32.h"
#include "engine/game/holder.h"
#include "engine/game/stamp.h"
#include "engine/wire/bytes.h"
#include "tests/fuzz/fuzz.h"

namespace shardclock::fuzz {
namespace {

GameClockBytes damaged_with_a_good_checksum(FuzzedDataProvider& input, const GameClock& clock) {
  constexpr size_t kChecksumAt = 4, kCheckedFrom = 8;
  GameClockBytes bytes = encode_game_clock(clock);
  damage(input, bytes.data(), bytes.size());
  store(&bytes[kChecksumAt], crc32_of(std::span(bytes).subspan(kCheckedFrom)));
  return bytes;
}

void check_inverse(const GameClock& clock, GameTime reading) {
  const GameResult<ShardTime> first = clock.when(reading);
  if (!first) return;
  const GameResult<GameTime> then = clock.at(first.value), before = clock.at(first.value - 1);
  REQUIRE(then ? then.value >= reading : then.error == GameError::overflow);
  REQUIRE(before ? before.value < reading : before.error == GameError::unknown_time);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  decode_game_clock({data, size});
  if (const auto stamp = parse_stamp({reinterpret_cast<const char*>(data), size})) {
    REQUIRE(parse_stamp(format_stamp(*stamp).data()) == stamp);
  }

  FuzzedDataProvider input(data, size);
  const RateChange start{};
  GameClock clock = GameClock::make(1, 1, {}, {&start, 1}).value;
  Holder holder;
  GameTime given;
  while (input.remaining_bytes() > 0) {
    const GameClock before = clock;
    const ShardTime a(any_magnitude(input)), b(any_magnitude(input));
    const GameRate rate{static_cast<uint32_t>(any_magnitude(input)), static_cast<uint32_t>(any_magnitude(input))};
    const GameError error = input.ConsumeBool() ? clock.change(a, {b, rate}) : clock.skip(a, b);
    REQUIRE(error == GameError::none || clock == before);
    REQUIRE(decode_game_clock(encode_game_clock(clock)).value == clock);

    if (const auto heard = decode_game_clock(damaged_with_a_good_checksum(input, clock))) clock = heard.value;
    check_inverse(clock, GameTime(any_magnitude(input)));
    holder.hear(clock);
    if (const auto reading = holder.read(b)) {
      REQUIRE(reading.value.time >= given);
      given = reading.value.time;
    }
  }
  return 0;
}

}  // namespace shardclock::fuzz
