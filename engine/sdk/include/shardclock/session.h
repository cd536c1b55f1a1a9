/* Sessions, for the game's login server. docs/operating/security.md is the manual. */
#ifndef SHARDCLOCK_SESSION_H
#define SHARDCLOCK_SESSION_H

#include <shardclock/types.h>

/* A session's text, with its terminating zero. */
#define SHARDCLOCK_SESSION_SIZE 76

/* Writes a session into `session`, which has room for SHARDCLOCK_SESSION_SIZE bytes. The text is the player's secret:
 * send it over the game's encrypted login channel, to be given to shardclock_client_set_session.
 *
 * `token_key` is what `shardclock token --token-key` prints; white space around it is ignored. Give every player a
 * different `id`, such as the account's: the same id and expiry make the same session. Servers refuse it from shard
 * time `expiry_shard_ns` on.
 *
 * Returns 0, or -1 with an empty text and errno: EINVAL if `token_key` is no token key, and ERANGE if the expiry is
 * not positive, as it is not when counted from SHARDCLOCK_NO_TIME. Any thread may call it. */
SHARDCLOCK_API int32_t shardclock_session_mint(const char* token_key, uint64_t id, int64_t expiry_shard_ns,
                                               char* session);

#endif
