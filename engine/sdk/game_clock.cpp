#include <shardclock/game_clock.h>

#include <new>

#include "engine/game/holder.h"
#include "engine/game/stamp.h"
#include "engine/sdk/game_clock_handle.h"
#include "engine/sdk/game_results.h"
#include "engine/wire/bytes.h"

using namespace shardclock;

static_assert(sizeof(StampText) == SHARDCLOCK_STAMP_TEXT_SIZE);

struct shardclock_holder {
  Holder holder;
  shardclock_game_clock heard;
  bool holding = false;
};

namespace {

shardclock_game_clock* hand_out(const GameResult<GameClock>& made, int32_t* error) {
  auto* clock = made ? new (std::nothrow) shardclock_game_clock{made.value} : nullptr;
  report(made && clock == nullptr ? GameError::no_memory : made.error, error);
  return clock;
}

GameResult<GameClock> decode(const uint8_t* bytes, size_t size) {
  if (bytes == nullptr) return GameError::damaged;
  return decode_game_clock({bytes, size});
}

}  // namespace

const char* shardclock_game_error_text(int32_t error) { return describe(static_cast<GameError>(error)); }

shardclock_game_clock* shardclock_game_clock_new(uint64_t id, int64_t shard_ns, int64_t game_ns, uint32_t numerator,
                                                 uint32_t denominator, int32_t* error) {
  const RateChange start{ShardTime(shard_ns), {numerator, denominator}};
  return hand_out(GameClock::make(id, std::max<int64_t>(shard_ns, 1), GameTime(game_ns), {&start, 1}), error);
}

shardclock_game_clock* shardclock_game_clock_decode(const uint8_t* bytes, size_t size, int32_t* error) {
  return hand_out(decode(bytes, size), error);
}

shardclock_game_clock* shardclock_game_clock_copy(const shardclock_game_clock* clock) {
  return clock == nullptr ? nullptr : hand_out(clock->value, nullptr);
}

void shardclock_game_clock_free(shardclock_game_clock* clock) { delete clock; }

size_t shardclock_game_clock_encode(const shardclock_game_clock* clock, uint8_t* bytes, size_t capacity) {
  return write_if_it_fits(clock->value, bytes, capacity);
}

uint64_t shardclock_game_clock_id(const shardclock_game_clock* clock) { return clock->value.id(); }

uint64_t shardclock_game_clock_revision(const shardclock_game_clock* clock) { return clock->value.revision(); }

int32_t shardclock_game_clock_change(shardclock_game_clock* clock, int64_t now_shard_ns, int64_t at_shard_ns,
                                     uint32_t numerator, uint32_t denominator) {
  return code_of(clock->value.change(ShardTime(now_shard_ns), {ShardTime(at_shard_ns), {numerator, denominator}}));
}

int64_t shardclock_game_clock_at(const shardclock_game_clock* clock, int64_t shard_ns, int32_t* error) {
  return time_or_error(shard_ns == SHARDCLOCK_NO_TIME ? GameError::no_time : clock->value.at(ShardTime(shard_ns)),
                       error);
}

int64_t shardclock_game_clock_when(const shardclock_game_clock* clock, int64_t game_ns, int32_t* error) {
  return time_or_error(clock->value.when(GameTime(game_ns)), error);
}

int32_t shardclock_game_clock_rate_at(const shardclock_game_clock* clock, int64_t shard_ns, uint32_t* numerator,
                                      uint32_t* denominator) {
  const GameResult<GameRate> rate = clock->value.rate_at(ShardTime(shard_ns));
  if (rate) {
    *numerator = rate.value.numerator;
    *denominator = rate.value.denominator;
  }
  return code_of(rate.error);
}

shardclock_holder* shardclock_holder_new() { return new (std::nothrow) shardclock_holder; }

void shardclock_holder_free(shardclock_holder* holder) { delete holder; }

int32_t shardclock_holder_hear(shardclock_holder* holder, const uint8_t* bytes, size_t size) {
  const GameResult<GameClock> clock = decode(bytes, size);
  const GameError error = clock ? holder->holder.hear(clock.value) : clock.error;
  holder->heard.value = holder->holder.clock();
  return code_of(error);
}

int64_t shardclock_holder_read(shardclock_holder* holder, int64_t shard_ns, int32_t* error) {
  const GameResult<HeldReading> reading =
      shard_ns == SHARDCLOCK_NO_TIME ? GameError::no_time : holder->holder.read(ShardTime(shard_ns));
  holder->holding = reading.value.holding;
  report(reading.error, error);
  return reading ? reading.value.time.ns : SHARDCLOCK_NO_TIME;
}

int32_t shardclock_holder_holding(const shardclock_holder* holder) { return holder->holding ? 1 : 0; }

const shardclock_game_clock* shardclock_holder_clock(const shardclock_holder* holder) {
  return holder->heard.value.id() == 0 ? nullptr : &holder->heard;
}

void shardclock_stamp_encode(uint64_t id, int64_t ns, uint8_t* bytes) {
  store(bytes, id);
  store(bytes + sizeof id, ns);
}

int32_t shardclock_stamp_decode(const uint8_t* bytes, size_t size, shardclock_stamp* stamp) {
  if (bytes == nullptr || size != SHARDCLOCK_STAMP_SIZE) return SHARDCLOCK_GAME_DAMAGED;
  const shardclock_stamp decoded{load<uint64_t>(bytes), load<int64_t>(bytes + sizeof decoded.id)};
  if (decoded.id == 0 || decoded.ns == SHARDCLOCK_NO_TIME) return SHARDCLOCK_GAME_DAMAGED;
  *stamp = decoded;
  return SHARDCLOCK_GAME_OK;
}

void shardclock_stamp_format(uint64_t id, int64_t ns, char* text) {
  const StampText formatted = format_stamp({id, ns});
  std::copy(formatted.begin(), formatted.end(), text);
}

int32_t shardclock_stamp_parse(const char* text, size_t size, shardclock_stamp* stamp) {
  const std::optional<Stamp> parsed = text == nullptr ? std::nullopt : parse_stamp({text, size});
  if (!parsed) return SHARDCLOCK_GAME_DAMAGED;
  *stamp = {parsed->id, parsed->ns};
  return SHARDCLOCK_GAME_OK;
}
