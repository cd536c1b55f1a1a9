#include "engine/sdk/python/native/module.h"

PyMODINIT_FUNC PyInit__native() {
  using namespace shardclock::python;
  // A size of -1 says that the module's state is global, so Python runs this once in a process.
  static PyModuleDef definition{PyModuleDef_HEAD_INIT, "shardclock._native", nullptr, -1};
  return guarded([] {
    Object module = Object::own(PyModule_Create(&definition));
    for (const auto add : {add_game_clocks, add_named_clock, add_reader, add_readings, add_referee, add_responder,
                           add_sessions, add_timers, add_values}) {
      add(module);
    }
    return module;
  });
}
