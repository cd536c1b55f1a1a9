#include <shardclock/session.h>

#include <cerrno>
#include <cstring>
#include <new>

#include "engine/keys/key_text.h"
#include "engine/sdk/session_text.h"

static_assert(SHARDCLOCK_SESSION_SIZE == shardclock::kSessionTextSize + 1);

namespace {

int32_t fail(int code) {
  errno = code;
  return -1;
}

}  // namespace

int32_t shardclock_session_mint(const char* token_key, uint64_t id, int64_t expiry_shard_ns, char* session) {
  using namespace shardclock;
  if (session == nullptr) return fail(EINVAL);
  session[0] = '\0';
  const std::optional<NumberedKey> key = parse_key(kTokenKeyKind, token_key == nullptr ? "" : token_key);
  if (!key) return fail(EINVAL);
  if (expiry_shard_ns <= 0) return fail(ERANGE);
  try {
    const Session minted = IssuingKey{Signer::player, key->id, key->key}.mint(id, ShardTime(expiry_shard_ns));
    std::memcpy(session, format_session(minted).c_str(), SHARDCLOCK_SESSION_SIZE);
    return 0;
  } catch (const std::bad_alloc&) {
    return fail(ENOMEM);
  }
}
