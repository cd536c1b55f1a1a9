// The C++ face of reader.h, which states the guarantees.
#pragma once

#include <shardclock/clock.hpp>
#include <shardclock/reader.h>

#include <cerrno>
#include <memory>
#include <string>
#include <system_error>

namespace shardclock {

// code() is shardclock_open's errno, and what() gives the cause and the remedy.
class open_error : public std::system_error {
 public:
  open_error(int code, const char* message) : std::system_error(code, std::generic_category()), message_(message) {}
  const char* what() const noexcept override { return message_.what(); }

 private:
  std::runtime_error message_;  // Unlike a string, it is copied without throwing.
};

// Any number of threads may share one.
class reader final : public shard_clock {
 public:
  // An empty run_dir means the default. Throws open_error.
  explicit reader(const std::string& run_dir = {}) : handle_(shardclock_open(run_dir.c_str()), shardclock_close) {
    if (const int code = errno; !handle_) throw open_error(code, shardclock_open_error());
  }

  std::optional<shard_time> now() const override { return to_shard_time(shardclock_now(handle())); }

  std::optional<reading> read() const override {
    shardclock_reading raw;
    if (shardclock_read(handle(), &raw) == SHARDCLOCK_UNSYNCED) return std::nullopt;
    return reading{shard_time(duration(raw.shard_ns)),
                   shard_time(duration(raw.earliest_ns)),
                   shard_time(duration(raw.latest_ns)),
                   wall_time(duration(raw.utc_ns)),
                   host_time(duration(raw.host_ns)),
                   shard_time(duration(raw.durable_until_ns)),
                   raw.timeline,
                   {raw.tick_rate.ticks, raw.tick_rate.seconds},
                   static_cast<sync_state>(raw.state)};
  }

  std::optional<shard_time> sleep_until(shard_time deadline) override {
    return to_shard_time(shardclock_sleep_until(handle(), to_ns(deadline)));
  }

  const shardclock_reader* handle() const { return handle_.get(); }

 private:
  std::unique_ptr<shardclock_reader, void (*)(shardclock_reader*)> handle_;
};

// One thread's timeline: the fastest read.
class local_timeline {
 public:
  explicit local_timeline(const reader& source)
      : handle_(shardclock_local_open(source.handle()), shardclock_local_close) {
    if (!handle_) throw std::bad_alloc();
  }

  std::optional<shard_time> now() { return to_shard_time(shardclock_local_now(handle_.get())); }

 private:
  std::unique_ptr<shardclock_local, void (*)(shardclock_local*)> handle_;
};

}  // namespace shardclock
