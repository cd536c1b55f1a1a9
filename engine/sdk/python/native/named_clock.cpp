#include "engine/sdk/python/native/clocks.h"
#include "engine/sdk/python/native/module.h"

namespace shardclock::python {

void add_named_clock(const Object& module) {
  static Class<NamedClock> type("shardclock.NamedClock",
                                "One of the operator's game clocks. Once that is removed, reads raise LookupError.");
  type.method("now()", "Its reading in nanoseconds. It is never less than an earlier one in any process on this host.",
              [](NamedClock& self) { return self.now(); });
  type.method("read()", "Its reading with the shard time, rate and revision.",
              [](NamedClock& self) { return box<game_reading>(if_synced(self.read())); });
  type.method("sleep_until(game_ns)", "Sleeps until a reading, through pauses, and returns the reading then.",
              [](NamedClock& self, int64_t game_ns) { return self.sleep_until(game_time(duration(game_ns))); });
  type.method("accepts(stamp)", "Whether a stamp is of this clock, or of an ancestor up to the fork.",
              [](NamedClock& self, stamp time) { return succeeded(self.check(time), SHARDCLOCK_GAME_OTHER_CLOCK); });
  type.method("__bytes__()", "Its byte form, for players.", [](NamedClock& self) { return self.bytes(); });
  type.property("id", "The id in its stamps.",
                [](NamedClock& self) { return shardclock_named_id(self.open()->handle()); });
  type.property("revision", "Changes when the clock is changed, and is 0 once it is removed.",
                [](NamedClock& self) { return self.revision(); });
  type.context_manager();
  type.add_to(module);
}

}  // namespace shardclock::python
