#include <shardclock/reader.h>

#include <cstdio>

#include "engine/shm/clock_segment.h"
#include "engine/timeline/local_timeline.h"

using namespace shardclock;

static_assert(kNoTime.ns == SHARDCLOCK_NO_TIME);

struct shardclock_reader {
  OpenClock clock;
};

// Aligned so that two threads' timelines never share a cache line.
struct alignas(128) shardclock_local {
  LocalTimeline<ClockReader> timeline;
  OpenClock keeps_the_segment_mapped;
};

namespace {

// An array, because a thread-local with a destructor would stop a plug-in host from unloading the library.
thread_local char open_error[1024];

shardclock_reader* fail_to_open(int code, const char* message) {
  std::snprintf(open_error, sizeof open_error, "%s", message);
  errno = code;
  return nullptr;
}

}  // namespace

shardclock_reader* shardclock_open(const char* run_dir) {
  try {
    return new shardclock_reader{OpenClock(run_dir == nullptr ? "" : run_dir)};
  } catch (const SystemError& error) {
    return fail_to_open(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    return fail_to_open(ENOMEM, "out of memory");
  }
}

const char* shardclock_open_error() { return open_error; }

void shardclock_close(shardclock_reader* reader) { delete reader; }

// The two reads are flattened so that the snapshot stays in registers: passing it through memory doubles the cost.
[[gnu::flatten]] int64_t shardclock_now(const shardclock_reader* reader) { return reader->clock.reader().now().ns; }

[[gnu::flatten]] shardclock_state shardclock_read(const shardclock_reader* reader, shardclock_reading* reading) {
  const Reading now = reader->clock.reader().read();
  const auto known = [&](int64_t ns) { return now.has_time() ? ns : SHARDCLOCK_NO_TIME; };
  *reading = {.shard_ns = known(now.time.ns),
              .earliest_ns = known(now.earliest().ns),
              .latest_ns = known(now.latest().ns),
              .utc_ns = known(now.wall().ns),
              .host_ns = known(now.host.ns),
              .durable_until_ns = known(now.durable_until.ns),
              .timeline = now.facts.timeline,
              .tick_rate = {now.facts.tick_rate.ticks, now.facts.tick_rate.seconds},
              .state = static_cast<shardclock_state>(now.facts.state)};
  return reading->state;
}

int64_t shardclock_sleep_until(const shardclock_reader* reader, int64_t shard_ns) {
  // The kernel sleeps by a clock that NTP slews and that misses shard time's steps, so look again this often.
  constexpr Nanos kLongestSleep = 100 * kMillisecond;
  while (true) {
    const int64_t now = shardclock_now(reader);
    if (now == SHARDCLOCK_NO_TIME || now >= shard_ns) return now;
    const timespec length = to_timespec(std::min(shard_ns, now + kLongestSleep) - now);
    nanosleep(&length, nullptr);
  }
}

shardclock_local* shardclock_local_open(const shardclock_reader* reader) {
  if (reader == nullptr) {
    errno = EINVAL;
    return nullptr;
  }
  return new (std::nothrow) shardclock_local{LocalTimeline(reader->clock.reader()), reader->clock};
}

int64_t shardclock_local_now(shardclock_local* local) {
  const ShardTime now = local->timeline.now();
  return local->timeline.facts().state == State::unsynced ? SHARDCLOCK_NO_TIME : now.ns;
}

void shardclock_local_close(shardclock_local* local) { delete local; }
