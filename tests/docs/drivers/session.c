/* session TOKEN_KEY: prints the session that the sample mints. */
#include <assert.h>
#include <shardclock/shardclock.h>
#include <stdio.h>

int main(int argc, char** argv) {
  assert(argc == 2);
  const shardclock_reader* reader = shardclock_open(NULL);
  const char* token_key = argv[1];
  const uint64_t account_id = 7;
#include "sample.h"
  puts(session);
}
