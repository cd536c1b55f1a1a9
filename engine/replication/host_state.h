// What a host stores for itself beside the record, whose format is fixed.
#pragma once

#include "engine/game/stamp.h"
#include "engine/replication/notice.h"
#include "engine/timeline/record.h"

namespace shardclock::cluster {

struct HostState {
  uint64_t timeline = 0;
  uint64_t member = 0;  // Its id among the members.
  Notice notice;
  uint64_t ballot = 0;                // It acknowledges no edit of the shared state under a lower one.
  std::vector<uint64_t> keys;         // The fingerprints of those with which it was last synced.
  std::optional<ShardTime> promoted;  // `shardclock promote` was run on the record that was written at this time.
  std::vector<Stamp> clock_floors;    // The most that each named clock can have read here, up to the mark.

  // For a host that has none yet. Its record's reading of UTC, if it has one, is not known to have been confirmed.
  static HostState first(uint64_t timeline, uint64_t member, const std::optional<Record>& record);

  bool operator==(const HostState&) const = default;
  bool plausible() const { return timeline != 0 && notice.plausible(); }
};

inline constexpr FileFormat kHostStateFormat{"host-state", "a host's state", "SCLKHOST", 1};

std::string encode_host_state(const HostState& state);
// Throws std::invalid_argument.
HostState decode_host_state(std::string_view bytes);
// One with no timeline, if none is stored. Throws as load_record() does.
HostState load_host_state(Disk& disk);

}  // namespace shardclock::cluster
