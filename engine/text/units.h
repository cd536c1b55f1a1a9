// Quantities as people type and read them. The parsers throw std::invalid_argument, naming the text and the fix.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/time/ticks.h"

namespace shardclock {

// "250ms", "1.5s", "30d"; the units are ns, us, ms, s, m, h and d. Negative only if `least` is.
Nanos parse_duration(std::string_view text, Nanos least = 0);
int64_t parse_integer(std::string_view text, int64_t least, int64_t most);
// "60" or "30000/1001".
TickRate parse_tick_rate(std::string_view text);
// "0,2-5", in that order.
std::vector<int> parse_core_list(std::string_view text);

// Three figures and a unit: "12.3 µs", "6.00 h".
std::string format_duration(Nanos length);
// "3d 04:05:06.789012"
std::string format_time(ShardTime time);
// "2027-01-02T09:30:00.123456Z"
std::string format_time(WallTime time);
std::string format_tick_rate(TickRate rate);
// Sixteen hexadecimal digits.
std::string format_timeline(uint64_t id);
// "1,234,567"
std::string format_count(uint64_t count);

}  // namespace shardclock
