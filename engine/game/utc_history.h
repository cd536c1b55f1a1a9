// A bounded history of the UTC offset, so that a past shard time converts to the UTC that it had.
//
// It is a list of periods, each with one offset and an error that covers every offset observed in it. When the list is
// full, the two neighbours whose merging costs the least accuracy become one period with a wider error.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "engine/game/game_error.h"
#include "engine/time/time.h"

namespace shardclock {

// How a time corresponds to one of the other kind. The numbers are those of the C API.
enum class Match : int32_t {
  once = 0,
  repeated = 1,  // UTC was set back over it. The result is the last time that it occurred.
  skipped = 2,   // Its clock stepped over it. The result is the moment of that step.
};

template <class Time>
struct Converted {
  Time time;
  Nanos error = 0;
  Match match = Match::once;
};

class UtcHistory {
 public:
  static constexpr size_t kMaxPeriods = 64;
  static constexpr size_t kMaxEncodedSize = 2 + kMaxPeriods * 37;
  // The offset may wander this far within a period: at 1 ppm, that is a new period every three hours.
  static constexpr Nanos kTolerance = 10 * kMillisecond;

  struct Period {
    ShardTime from;
    Nanos offset = 0;  // UTC less shard time.
    Nanos error = 0;
    Nanos stepped = 0;  // Shard time reached `from` by a step of this size.

    friend bool operator==(const Period&, const Period&) = default;
  };

  // Call it with each offset that is published. If shard time has just stepped forward to `time`, give the step's
  // size. Returns whether the history changed. It ignores a time before its last period, or out of range.
  bool observe(ShardTime time, Nanos offset, Nanos stepped = 0);

  // A copy that goes on with the offset of a reading. If the history has not heard of that offset yet, nobody knows
  // when it began, so the last period's error grows to cover it.
  UtcHistory continued(ShardTime now, Nanos offset) const;

  GameResult<Converted<WallTime>> to_utc(ShardTime time) const;
  GameResult<Converted<ShardTime>> to_shard(WallTime utc) const;

  std::span<const Period> periods() const { return {periods_.data(), static_cast<size_t>(count_)}; }
  // Whether observe() could have made it. Shared memory is checked with this before any arithmetic.
  bool plausible() const;

  std::vector<uint8_t> encode() const;
  static GameResult<UtcHistory> decode(std::span<const uint8_t> bytes);

  friend bool operator==(const UtcHistory&, const UtcHistory&) = default;

 private:
  bool begin_period(Period period);
  void merge_cheapest(ShardTime now);
  // The last shard time that was served in a period.
  ShardTime end_of(size_t period) const;

  // The game segment holds it in this layout.
  uint64_t count_ = 0;
  std::array<Period, kMaxPeriods> periods_{};
};

}  // namespace shardclock
