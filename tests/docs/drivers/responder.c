/* responder TOKEN_KEY SESSION: the client must accept the sample's reply, which names session 7. */
#include <assert.h>
#include <shardclock/shardclock.h>
#include <time.h>

static shardclock_client* client;

static void send_at_once(const uint8_t* reply) {
  shardclock_client_receive(client, reply, SHARDCLOCK_PACKET_SIZE, shardclock_udp_clock());
}

int main(int argc, char** argv) {
  assert(argc == 3);
  const shardclock_reader* reader = shardclock_open(NULL);
  const char* token_key = argv[1];
  client = shardclock_client_create(NULL);
  shardclock_client_set_session(client, argv[2]);
  uint8_t request[SHARDCLOCK_PACKET_SIZE];
  const size_t size = sizeof request;
  assert(shardclock_client_poll(client, shardclock_udp_clock(), request) == 0);
  struct timespec wall;
  clock_gettime(CLOCK_REALTIME, &wall);
  const int64_t kernel_stamp_ns = wall.tv_sec * INT64_C(1000000000) + wall.tv_nsec;
#include "sample.h"
  assert(session_id == 7 && shardclock_client_time(client, shardclock_udp_clock()) != SHARDCLOCK_NO_TIME);
}
