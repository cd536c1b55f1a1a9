// Times as people type them. The parsers throw std::invalid_argument, naming the text and the fix.
#pragma once

#include <string_view>

#include "engine/time/time.h"

namespace shardclock {

// "3d 04:05:06.789012", as format_time() prints it, or nanoseconds.
ShardTime parse_shard_time(std::string_view text);
// "2027-01-02T09:30:00.123456Z", the same with an offset such as "+01:00" or without seconds, or nanoseconds.
WallTime parse_wall_time(std::string_view text);

}  // namespace shardclock
