// Any inputs, and any saved state. A grant keeps to the cap and never goes back, and a state always restores.
#include <shardclock/referee.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "engine/game/crc32.h"
#include "engine/netcode/units.h"
#include "tests/fuzz/fuzz.h"

namespace shardclock::fuzz {
namespace {

using SavedState = std::array<uint8_t, SHARDCLOCK_REFEREE_STATE_SIZE>;

SavedState saved(const shardclock_referee* referee) {
  SavedState state{};
  REQUIRE(shardclock_referee_save(referee, state.data(), state.size()) == state.size());
  return state;
}

// Returns whether the damaged state was taken.
bool hand_off(shardclock_referee* referee, FuzzedDataProvider& input) {
  const SavedState state = saved(referee);
  REQUIRE(shardclock_referee_restore(referee, state.data(), state.size()) == 0);
  SavedState damaged = state;
  damage(input, damaged.data(), damaged.size());
  // With a sound checksum, the damage reaches the checks behind it.
  const uint32_t crc = crc32_of(std::span(damaged).first(damaged.size() - sizeof(uint32_t)));
  std::memcpy(&damaged[damaged.size() - sizeof crc], &crc, sizeof crc);
  const bool taken = shardclock_referee_restore(referee, damaged.data(), damaged.size()) == 0;
  REQUIRE(saved(referee) == (taken ? damaged : state));
  return taken && damaged != state;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  shardclock_referee* referee = shardclock_referee_create();
  const auto cap = input.ConsumeIntegralInRange<int64_t>(0, 10 * kSecond);
  REQUIRE(shardclock_referee_set_cap(referee, cap) == 0);
  int64_t arrived = 0, last = INT64_MIN;
  bool last_known = true;  // A damaged state may hold any last grant.
  const auto any_time = [&] {
    return input.ConsumeBool() ? any_magnitude(input) : arrived ^ (any_magnitude(input) >> 33);
  };
  while (input.remaining_bytes() > 0) {
    const auto action = input.ConsumeIntegralInRange(0, 7);
    if (action == 0 && hand_off(referee, input)) last = INT64_MIN, last_known = false;
    if (action == 1) arrived = any_magnitude(input);
    const int64_t claimed = any_time(), echo = any_time(), gap = input.ConsumeIntegral<uint8_t>() * 5 * kMillisecond;
    const auto traits = input.ConsumeIntegral<uint8_t>();
    for (int left = input.ConsumeIntegral<uint8_t>(); left >= 0; --left) {
      const int64_t granted = shardclock_referee_judge(referee, claimed, arrived, echo, traits);
      if (!netcode::usable(ShardTime(arrived))) {
        REQUIRE(granted == SHARDCLOCK_NO_TIME);
        break;
      }
      REQUIRE(granted >= last && granted >= arrived - cap);
      REQUIRE(!last_known || granted <= std::max(arrived, last));
      last = granted, last_known = true;
      arrived += gap;
    }
  }
  shardclock_referee_destroy(referee);
  return 0;
}

}  // namespace shardclock::fuzz
