#include <shardclock/session.hpp>

#include "engine/sdk/python/native/module.h"

namespace shardclock::python {

void add_sessions(const Object& module) {
  static Class<session_minter> type("shardclock.SessionMinter", "Mints players' sessions, in a login server.");
  type.constructor("SessionMinter(token_key)", [](Text token_key) {
    try {
      return box<session_minter>(token_key.characters);
    } catch (const std::system_error& error) {
      if (error.code() == std::errc::invalid_argument) fail_on_token_key();
      throw;
    }
  });
  type.method("mint(id, expiry_ns)", "A player's secret text, which lasts until a shard time. Give each their own id.",
              [](session_minter& self, uint64_t id, int64_t expiry_ns) {
                if (expiry_ns <= 0) fail(PyExc_ValueError, "a session's expiry must be positive");
                return self.mint(id, shard_time(duration(expiry_ns)));
              });
  type.add_to(module);
}

}  // namespace shardclock::python
