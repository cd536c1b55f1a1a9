// The daemon's log. Lines wait in a bounded queue for a thread of their own, so a reader that stalls stops nothing
// else.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace shardclock {

// When more than this is waiting, the oldest lines are dropped, and the log later says how many.
inline constexpr size_t kLogQueueBytes = size_t{256} * 1024;

// Sends spdlog's lines to standard error. Call it once, with the signals blocked that its thread must not take.
void start_log();

// Writes what is waiting and then `last_line`, unless standard error has stalled. exit() calls it; _Exit() does not.
// With no log started, it only writes `last_line`.
void finish_log(const std::string& last_line = "");

uint64_t dropped_log_lines();

}  // namespace shardclock
