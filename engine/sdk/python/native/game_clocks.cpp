#include "engine/sdk/python/native/module.h"

namespace shardclock::python {
namespace {

// The C API's holder, since the SDK's class does not say why a read failed.
using Holder = std::unique_ptr<shardclock_holder, void (*)(shardclock_holder*)>;

template <class Function, class Handle>
int64_t time_or_throw(Function function, Handle* handle, int64_t ns) {
  int32_t error = SHARDCLOCK_GAME_OK;
  const int64_t time = function(handle, ns, &error);
  game_error::check(error);
  return time;
}

int64_t read_held(const Holder& self, int64_t shard_ns) try {
  return time_or_throw(shardclock_holder_read, self.get(), shard_ns);
} catch (const game_error& error) {
  if (error.code() != SHARDCLOCK_GAME_UNKNOWN_TIME || shardclock_holder_clock(self.get()) != nullptr) throw;
  fail(error, "the holder has heard no clock yet");
}

void change_rate(game_clock& self, int64_t now_ns, game_rate rate, std::optional<int64_t> at_ns) {
  if (!at_ns && now_ns > INT64_MAX - game_lead.count()) throw game_error(SHARDCLOCK_GAME_OVERFLOW);
  const shard_time now{duration(now_ns)};
  self.change_at(now, at_ns ? shard_time(duration(*at_ns)) : now + game_lead, rate);
}

void add_game_clock(const Object& module) {
  static Class<game_clock> type(
      "shardclock.GameClock",
      "An exact function of shard time, which reads game_ns at shard_ns. The id is any but 0; a random one is best.");
  type.constructor("GameClock(id, shard_ns, game_ns=0, rate=1)",
                   [](uint64_t id, int64_t shard_ns, std::optional<int64_t> game_ns, std::optional<game_rate> rate) {
                     return box<game_clock>(id, shard_time(duration(shard_ns)),
                                            game_time(duration(game_ns.value_or(0))), rate.value_or(game_rate()));
                   });
  type.class_method("from_bytes(data)", "Decodes bytes, which may come straight from the network.",
                    [](const Buffer& data) { return box<game_clock>(data.data(), data.size()); });
  type.method("__bytes__()", "Its byte form.", [](game_clock& self) { return self.bytes(); });
  type.method("__reduce__()", "For copy and pickle.", [](game_clock& self) {
    const Object own_class = Object::borrow(reinterpret_cast<PyObject*>(Box<game_clock>::type));
    return tuple_of(own_class.attribute("from_bytes"), tuple_of(self.bytes()));
  });
  type.property("id", "The id in its stamps.", [](game_clock& self) { return self.id(); });
  type.property("revision", "Rises with each change.", [](game_clock& self) { return self.revision(); });
  type.method("change(now_ns, rate, at_ns=None)",
              "Sets the rate from shard time at_ns on, or else from 2 s after now_ns. A rate of 0 pauses.",
              [](game_clock& self, int64_t now_ns, game_rate rate, std::optional<int64_t> at_ns) {
                change_rate(self, now_ns, rate, at_ns);
              });
  type.method("at(shard_ns)", "The reading at a shard time.", [](game_clock& self, int64_t shard_ns) {
    return time_or_throw(shardclock_game_clock_at, self.handle(), shard_ns);
  });
  type.method("when(game_ns)", "The first shard time at which it reads so much, or None if it is paused before that.",
              [](game_clock& self, int64_t game_ns) {
                int32_t error = SHARDCLOCK_GAME_OK;
                const int64_t time = shardclock_game_clock_when(self.handle(), game_ns, &error);
                return succeeded(error, SHARDCLOCK_GAME_NEVER) ? std::optional(time) : std::nullopt;
              });
  type.method("rate_at(shard_ns)", "The rate at a shard time.", [](game_clock& self, int64_t shard_ns) {
    game_rate rate;
    game_error::check(shardclock_game_clock_rate_at(self.handle(), shard_ns, &rate.numerator, &rate.denominator));
    return rate;
  });
  type.add_to(module);
}

void add_holder(const Object& module) {
  static Class<Holder> type(
      "shardclock.Holder", "Reads a game clock whose bytes may come late, twice or out of order, and never goes back.");
  type.constructor("Holder()", [] {
    Holder made(shardclock_holder_new(), shardclock_holder_free);
    if (!made) throw std::bad_alloc();
    return box<Holder>(std::move(made));
  });
  type.method("hear(data)", "Takes a clock's bytes, or returns False if it holds a later revision.",
              [](Holder& self, const Buffer& data) {
                return succeeded(shardclock_holder_hear(self.get(), data.data(), data.size()),
                                 SHARDCLOCK_GAME_OUTDATED);
              });
  type.method("read(shard_ns)", "The reading at a shard time. It is never less than an earlier one.",
              [](Holder& self, int64_t shard_ns) { return read_held(self, shard_ns); });
  type.property("holding", "Whether the last read stood still because it was ahead of the clock.",
                [](Holder& self) { return shardclock_holder_holding(self.get()) != 0; });
  type.property("clock", "A copy of the latest clock that it heard, or None.", [](Holder& self) {
    const shardclock_game_clock* heard = shardclock_holder_clock(self.get());
    return heard == nullptr ? none() : box<game_clock>(heard);
  });
  type.add_to(module);
}

}  // namespace

void add_game_clocks(const Object& module) {
  add_game_clock(module);
  add_holder(module);
}

}  // namespace shardclock::python
