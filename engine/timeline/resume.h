// Where time stands when the daemon starts.
#pragma once

#include "engine/timeline/record.h"

namespace shardclock {

// Whether the time that a host was off passes in the game.
enum class Downtime : uint8_t { count, skip };

struct ResumeOptions {
  std::optional<TickRate> tick_rate;  // Nothing: the stored one, or 60 for a new timeline.
  Downtime downtime = Downtime::count;
  Nanos max_downtime = 30 * kDay;
};

struct Resumption {
  enum class Origin : uint8_t { created, segment, record, reboot };

  Origin origin = Origin::created;
  Publication publication;  // For the keeper to start from.
  Nanos downtime = 0;       // After a reboot, by the wall clock.
};

// `live` is what the segment holds, and `fresh_id` names a timeline if one has to be created.
// Throws std::runtime_error, with the cause and the remedy, rather than lose or bend a timeline.
Resumption resume(const std::optional<Record>& record, const Publication& live, Clock& clock,
                  const ResumeOptions& options, uint64_t fresh_id);

// Where the timeline of `record` stands when no host has kept it running: above its mark, and on by the downtime if
// that counts. Throws as resume() does.
ShardTime time_after_downtime(const Record& record, const ClockSample& now, const ResumeOptions& options);

// What replaces `live` when an operator gives its timeline up: no time, and no order with what came before.
Publication without_timeline(const Publication& live);

}  // namespace shardclock
