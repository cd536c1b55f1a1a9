// The C API in JavaScript's terms: times are milliseconds in doubles, since a BigInt would cost more than a read does.
// A double holds ten years of milliseconds to 0.06 µs. src/core.ts declares these functions.
#include <shardclock/client.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "engine/time/time.h"

#define EXPORT extern "C" __attribute__((used, visibility("default")))

namespace {

using shardclock::kMillisecond;

// Packets, text and results cross in here.
union {
  uint8_t bytes[256];
  char text[256];
  double numbers[32];
  uint64_t words[2];
} shared;

// What is not a number becomes the least time, which every range check refuses.
int64_t to_ns(double ms) {
  constexpr double kMost = 4e18;
  const double ns = ms * kMillisecond;
  return static_cast<int64_t>(std::rint(ns > -kMost ? std::min(ns, kMost) : -kMost));
}

double to_ms(int64_t ns) { return ns == SHARDCLOCK_NO_TIME ? NAN : static_cast<double>(ns) / kMillisecond; }

template <class... Numbers>
void share(Numbers... values) {
  const double numbers[] = {static_cast<double>(values)...};
  static_assert(sizeof numbers <= sizeof shared);
  std::memcpy(shared.numbers, numbers, sizeof numbers);
}

}  // namespace

EXPORT void* sharedAddress() { return &shared; }

// The seed is in the shared memory.
EXPORT shardclock_client* create(uint32_t servers, uint32_t filter, int32_t max_drift_ppm, double resolution,
                                 double burst_interval, double interval) {
  const shardclock_client_config config{.servers = servers,
                                        .filter = filter,
                                        .max_drift_ppm = max_drift_ppm,
                                        .resolution_ns = to_ns(resolution),
                                        .burst_interval_ns = to_ns(burst_interval),
                                        .interval_ns = to_ns(interval),
                                        .seed = {shared.words[0], shared.words[1]}};
  return shardclock_client_create(&config);
}

EXPORT int32_t pollAt(shardclock_client* client, double now) {
  return shardclock_client_poll(client, to_ns(now), shared.bytes);
}

EXPORT double nextPoll(const shardclock_client* client) { return to_ms(shardclock_client_next_poll(client)); }

EXPORT const char* receiveAt(shardclock_client* client, size_t size, double arrived) {
  return shardclock_outcome_name(shardclock_client_receive(client, shared.bytes, size, to_ns(arrived)));
}

EXPORT double timeAt(const shardclock_client* client, double now) {
  return to_ms(shardclock_client_time(client, to_ns(now)));
}

EXPORT void readAt(const shardclock_client* client, double now) {
  shardclock_client_reading r;
  shardclock_client_read(client, to_ns(now), &r);
  share(to_ms(r.shard_ns), to_ms(r.earliest_ns), to_ms(r.latest_ns), to_ms(r.utc_ns),
        r.tick == SHARDCLOCK_NO_TIME ? NAN : static_cast<double>(r.tick), r.tick_phase, r.tick_rate.ticks,
        r.tick_rate.seconds, to_ms(r.rtt_ns), r.drift_ppm, to_ms(r.step_ns), r.steps, r.step_cause, r.state, r.flags,
        r.timeline >> 32, r.timeline & 0xffff'ffff);
}

// The name of the server's standing, or null if there is no such server.
EXPORT const char* readServer(const shardclock_client* client, uint32_t server) {
  shardclock_server_status status;
  if (shardclock_client_server(client, server, &status) != 0) return nullptr;
  share(status.sent, status.accepted, to_ms(status.rtt_ns), to_ms(status.distance_ns));
  return shardclock_standing_name(static_cast<shardclock_standing>(status.standing));
}

EXPORT double tickTime(uint32_t ticks, uint32_t seconds, double tick) {
  return to_ms(std::abs(tick) < 0x1p53 ? shardclock_tick_time({ticks, seconds}, static_cast<int64_t>(tick))
                                       : SHARDCLOCK_NO_TIME);
}

EXPORT int32_t hintAt(shardclock_client* client, double time, uint32_t ticks, uint32_t seconds, double now) {
  return shardclock_client_hint(client, to_ns(time), ticks, seconds, to_ns(now));
}

EXPORT int32_t setSession(shardclock_client* client) { return shardclock_client_set_session(client, shared.text); }
EXPORT void resync(shardclock_client* client) { shardclock_client_resync(client); }
EXPORT void destroy(shardclock_client* client) { shardclock_client_destroy(client); }
EXPORT const char* stateName(shardclock_state state) { return shardclock_state_name(state); }
EXPORT const char* stepCauseName(shardclock_step_cause cause) { return shardclock_step_cause_name(cause); }
