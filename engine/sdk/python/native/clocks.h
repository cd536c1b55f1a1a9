// The SDK's two running clocks, with sleeps that suit Python. The SDK's timers and tickers work on these unchanged.
#pragma once

#include <shardclock/reader.hpp>

#include "engine/sdk/python/native/box.h"

namespace shardclock::python {

class Reader final : public shard_clock, public Closable<reader> {
 public:
  explicit Reader(std::shared_ptr<reader> handle) : Closable(std::move(handle), "reader") {}

  std::optional<shard_time> now() const override { return open()->now(); }
  std::optional<reading> read() const override { return open()->read(); }
  int32_t check(stamp time) const override { return open()->check(time); }
  // Throws game_error if the host loses its time or changes timeline.
  std::optional<shard_time> sleep_until(shard_time deadline) override;
};

// Where the SDK's gives nothing, this throws game_error with the cause.
class NamedClock final : public game_time_source, public Closable<named_clock> {
 public:
  explicit NamedClock(std::shared_ptr<named_clock> handle) : Closable(std::move(handle), "named clock") {}

  std::optional<game_time> now() const override {
    const std::optional<game_time> time = open()->now();
    return time ? time : read_or_throw().time;
  }
  std::optional<game_reading> read() const override { return read_or_throw(); }
  int32_t check(stamp time) const override { return open()->check(time); }
  uint64_t revision() const override { return open()->revision(); }
  std::optional<game_clock_bytes> bytes() const override;
  std::optional<game_time> sleep_until(game_time deadline) override;

 private:
  game_reading read_or_throw() const;
};

}  // namespace shardclock::python
