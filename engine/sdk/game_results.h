// How the engine's results cross the C API of game clocks.
#pragma once

#include <shardclock/game_clock.h>

#include <algorithm>

#include "engine/game/byte_form.h"

namespace shardclock {

static_assert(static_cast<int>(GameError::timed_out) == SHARDCLOCK_GAME_TIMED_OUT);
static_assert(sizeof(GameClockBytes) == SHARDCLOCK_GAME_CLOCK_SIZE);
static_assert(GameClock::kDefaultLead == SHARDCLOCK_GAME_LEAD_NS);

constexpr int32_t code_of(GameError error) { return static_cast<int32_t>(error); }

inline void report(GameError error, int32_t* out) {
  if (out != nullptr) *out = code_of(error);
}

template <class Time>
int64_t time_or_error(const GameResult<Time>& result, int32_t* error) {
  report(result.error, error);
  return result ? result.value.ns : SHARDCLOCK_NO_TIME;
}

inline size_t write_if_it_fits(const GameClock& clock, uint8_t* bytes, size_t capacity) {
  const GameClockBytes encoded = encode_game_clock(clock);
  if (bytes != nullptr && capacity >= encoded.size()) std::copy(encoded.begin(), encoded.end(), bytes);
  return encoded.size();
}

}  // namespace shardclock
