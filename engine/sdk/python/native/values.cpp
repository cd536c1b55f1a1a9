// The library's functions behind the classes of _values.py.
#include "engine/sdk/python/native/module.h"

namespace shardclock::python {
namespace {

shardclock_tick_rate valid_rate(int64_t ticks, int64_t seconds) {
  const shardclock_tick_rate rate{static_cast<uint32_t>(ticks), static_cast<uint32_t>(seconds)};
  if (rate.ticks != ticks || rate.seconds != seconds || shardclock_tick_at(rate, 0) == SHARDCLOCK_NO_TIME) {
    fail(PyExc_ValueError, "a tick rate's ticks and seconds are each from 1 to 1000000");
  }
  return rate;
}

int64_t in_range(int64_t time) {
  if (time == SHARDCLOCK_NO_TIME) throw game_error(SHARDCLOCK_GAME_OVERFLOW);
  return time;
}

void add_tick_functions(const Object& module) {
  add_function(module, "tick_at(ticks, seconds, ns)", [](int64_t ticks, int64_t seconds, int64_t ns) {
    return in_range(shardclock_tick_at(valid_rate(ticks, seconds), ns));
  });
  add_function(module, "tick_time(ticks, seconds, tick)", [](int64_t ticks, int64_t seconds, int64_t tick) {
    return in_range(shardclock_tick_time(valid_rate(ticks, seconds), tick));
  });
  add_function(module, "tick_phase(ticks, seconds, ns)", [](int64_t ticks, int64_t seconds, int64_t ns) {
    return shardclock_tick_phase(valid_rate(ticks, seconds), in_range(ns));
  });
}

void add_stamp_functions(const Object& module) {
  add_function(module, "stamp_check(id, ns)", [](uint64_t id, int64_t ns) {
    if (id == 0) fail(PyExc_ValueError, "a stamp's id cannot be 0");
    in_range(ns);
  });
  add_function(module, "stamp_encode(id, ns)", [](uint64_t id, int64_t ns) { return stamp{id, ns}.bytes(); });
  add_function(module, "stamp_format(id, ns)", [](uint64_t id, int64_t ns) { return stamp{id, ns}.text(); });
  add_function(module, "stamp_decode(data)",
               [](const Buffer& data) { return stamp::decode(data.data(), data.size()); });
  add_function(module, "stamp_parse(text)", [](Text text) {
    try {
      return stamp::parse(text.characters);
    } catch (const game_error&) {
      fail(PyExc_ValueError, "\"%.60s\" is not a stamp, such as 00c0ffee00c0ffee:86400000000000", text.characters);
    }
  });
}

}  // namespace

void add_values(const Object& module) {
  add_function(module, "version()", [] { return shardclock_version(); });
  add_tick_functions(module);
  add_stamp_functions(module);
}

}  // namespace shardclock::python
