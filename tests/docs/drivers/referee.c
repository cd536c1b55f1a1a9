/* An honest player's shot must be granted as it was claimed, with no finding. */
#include <assert.h>
#include <shardclock/shardclock.h>

int main(void) {
  const int64_t echo_ns = INT64_C(10000000000), arrived_ns = echo_ns + 40000000, local_ns = 0;
  shardclock_client* client = shardclock_client_create(NULL);
  shardclock_client_hint(client, echo_ns, 60, 1, local_ns);
  const struct { int64_t sent_ns; } snapshot = {echo_ns};
  struct {
    int64_t claimed_ns;
    int fires;
  } input = {0, 1};
#include "sample.h"
  assert(granted == input.claimed_ns && granted >= echo_ns && findings == 0);
}
