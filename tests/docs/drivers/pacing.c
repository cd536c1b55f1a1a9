/* Over a link of 20 ms, the samples must draw at least that far back, and aim at least that far ahead. */
#include <assert.h>
#include <shardclock/shardclock.h>

static const int64_t now = INT64_C(10000000000), trip = 20000000;
static int64_t drawn = INT64_MAX;

static void draw_world_at(int64_t time) { drawn = time; }

int main(void) {
  const shardclock_tick_rate tick_rate = {60, 1};
  const struct { int64_t sent_ns, arrived_ns; } snapshot = {now - trip, now}, report = {now - 2 * trip, now - trip};
#include "snapshots.h"
  assert(drawn <= now - trip);
#include "inputs.h"
  assert(tick >= shardclock_tick_at(tick_rate, now + trip));
}
