/* game HOST:PORT syncs to a server, and prints the timeline and the bound on its time. */
#include <inttypes.h>
#include <shardclock/udp.h>
#include <stdio.h>

int main(int argc, char** argv) {
  char error[256];
  shardclock_udp* udp = shardclock_udp_open((const char* const*)argv + 1, argc - 1, NULL, error, sizeof error);
  if (udp == NULL) {
    puts(error);
    return 1;
  }
  shardclock_client_reading now;
  shardclock_udp_update(udp, INT64_C(60000000000));
  const shardclock_state state = shardclock_client_read(shardclock_udp_client(udp), shardclock_udp_clock(), &now);
  printf("%016" PRIx64 " %" PRId64 " %" PRId64 "\n", now.timeline, now.earliest_ns, now.latest_ns);
  shardclock_udp_close(udp);
  return state == SHARDCLOCK_SYNCED ? 0 : 1;
}
