// Options that `ping` and `replay` share.
#pragma once

#include <fmt/format.h>

#include "engine/sync/filter.h"
#include "engine/text/units.h"
#include "tools/shardclock/command.h"

namespace shardclock {

inline Nanos parse_duration_within(const std::string& text, Nanos least, Nanos most) {
  const Nanos length = parse_duration(text, least);
  if (length > most) throw std::invalid_argument(fmt::format("'{}' is more than {}", text, format_duration(most)));
  return length;
}

inline void declare_filter(Arguments& arguments, sync::FilterKind& filter) {
  const std::string names = fmt::format("{}", fmt::join(sync::kFilterNames, ", "));
  arguments.option("--filter", "NAME", fmt::format("One of {} (default: {})", names, name(filter)),
                   [&filter, names](const std::string& text) {
                     const std::optional<sync::FilterKind> found = sync::find_filter(text);
                     if (!found) throw std::invalid_argument(fmt::format("'{}' is not one of {}", text, names));
                     filter = *found;
                   });
}

}  // namespace shardclock
