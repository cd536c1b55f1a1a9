// What a starting daemon finds of its timeline, in the run directory and in the record.
#pragma once

#include "engine/timeline/record.h"

namespace shardclock {

struct Resumption {
  enum class Origin : uint8_t { nothing, segment, record, reboot };

  Origin origin = Origin::nothing;
  // At least every time that the host has handed out. After a reboot it starts at the mark, and knows of no downtime.
  Publication publication;
  bool as_member = false;         // The host last served under --follow or --etcd.
  uint64_t dropped_timeline = 0;  // One that the segment held, and the stored one replaces.
};

// `live` is what the segment holds, and `tick_rate` is the operator's choice, if any.
// Throws std::runtime_error, with the cause and the remedy, rather than lose or bend a timeline.
Resumption resume(const std::optional<Record>& record, const Publication& live, Clock& clock,
                  const std::optional<TickRate>& tick_rate);

// The id for a timeline that a lone server creates. Half of it is `random`, and half ties that to the boot, which is
// how resume() knows a timeline that was made from an empty directory since the host started.
uint64_t new_timeline_id(uint32_t random, const BootId& boot);

// What replaces `live` when an operator gives its timeline up: no time, and no order with what came before.
Publication without_timeline(const Publication& live);

}  // namespace shardclock
