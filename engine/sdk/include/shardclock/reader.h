/* Reads the clock that `shardclock serve` publishes on this host. Linux only.
 * A read takes no lock, makes no system call and allocates nothing, and works while the daemon is stopped. */
#ifndef SHARDCLOCK_READER_H
#define SHARDCLOCK_READER_H

#include <shardclock/types.h>

typedef struct shardclock_reader shardclock_reader; /* Any number of threads may share one. */
typedef struct shardclock_local shardclock_local;   /* For one thread at a time. */

/* One snapshot. While the state is SHARDCLOCK_UNSYNCED, every time in it is SHARDCLOCK_NO_TIME. */
typedef struct shardclock_reading {
  int64_t shard_ns;
  int64_t earliest_ns; /* The authority's time lies from earliest_ns to latest_ns. */
  int64_t latest_ns;
  int64_t utc_ns;           /* Since 1970. It may jump. */
  int64_t host_ns;          /* The host time of the reading. It means nothing on another host or boot. */
  int64_t durable_until_ns; /* No reboot can take time back to or below this. */
  uint64_t timeline;        /* Shard times compare only within one timeline. */
  shardclock_tick_rate tick_rate;
  shardclock_state state;
} shardclock_reading;

/* Opens the clock read-only. A NULL run_dir means $SHARDCLOCK_RUN_DIR, or else the system's, or else this user's.
 * Fails with NULL and errno: ENOENT if the daemon has not started yet (try again later), ESTALE for a clock from an
 * earlier boot, EPERM for one that another user could have written, EPROTO for a file that is not a clock. */
SHARDCLOCK_API shardclock_reader* shardclock_open(const char* run_dir);
/* Why this thread's last shardclock_open failed, with the remedy. Valid until its next. */
SHARDCLOCK_API const char* shardclock_open_error(void);
/* NULL is allowed. */
SHARDCLOCK_API void shardclock_close(shardclock_reader* reader);

/* Shard time, or SHARDCLOCK_NO_TIME. Never less than a read that finished earlier, in any process on this host. */
SHARDCLOCK_API int64_t shardclock_now(const shardclock_reader* reader);
/* The same time, with its bound, state and timeline. Returns the state. */
SHARDCLOCK_API shardclock_state shardclock_read(const shardclock_reader* reader, shardclock_reading* reading);

/* Sleeps, through signals, until a shard time. Returns the time then, or SHARDCLOCK_NO_TIME once the host is unsynced.
 * For a ticker, sleep until shardclock_tick_time(rate, tick + 1): deadlines that are absolute gather no error. */
SHARDCLOCK_API int64_t shardclock_sleep_until(const shardclock_reader* reader, int64_t shard_ns);

/* One thread's timeline, the fastest read: within 1 microsecond of shardclock_now, and never less than its own last
 * result, but not ordered against other threads. It may outlive its reader. Fails with NULL and errno. */
SHARDCLOCK_API shardclock_local* shardclock_local_open(const shardclock_reader* reader);
SHARDCLOCK_API int64_t shardclock_local_now(shardclock_local* local);
SHARDCLOCK_API void shardclock_local_close(shardclock_local* local);

#endif
