// The checks of `doctor`. Each looks at the host as this user, for these settings, and changes nothing.
#pragma once

#include "tools/shardclock/serve_options.h"

namespace shardclock {

struct Finding {
  enum class Grade : uint8_t {
    ok,
    note,     // Worth knowing, and not wrong.
    warning,  // `serve` would run, but worse than it could.
    failure,  // It would not start.
  };

  Grade grade = Grade::ok;
  std::string detail;
  std::string remedy;
};

struct Check {
  const char* name;
  // An exception is a failure, whose message has the cause and the remedy.
  Finding (*run)(const ServeSettings&);
};

std::span<const Check> doctor_checks();

}  // namespace shardclock
