// What operators' commands change: the members, the named clocks, and a staging timeline's advances. The root edits it,
// every member stores it, and an edit counts once it is on a majority's disks.
#pragma once

#include <compare>

#include "engine/game/named/named_clocks.h"
#include "engine/game/utc_history.h"
#include "engine/timeline/stored_file.h"

namespace shardclock::cluster {

struct Version {
  // A root that knew of no state may have started a second one. The one that a command has changed wins, or else the
  // one that was started first.
  bool commanded = false;
  ShardTime origin;
  uint64_t ballot = 0;  // Of the root that made this version.
  uint64_t number = 0;  // 0: there is no state.

  bool operator==(const Version&) const = default;
  std::strong_ordering operator<=>(const Version& other) const {
    return std::tuple(number != 0, commanded, other.origin.ns, ballot, number) <=>
           std::tuple(other.number != 0, other.commanded, origin.ns, other.ballot, other.number);
  }
};

struct MemberEntry {
  // While the members change, a majority is one of those before and of those after.
  enum class Change : uint8_t { none, joining, leaving };

  std::string name;
  uint64_t id = 0;  // From its state directory. A member stays itself if either this or its name changes.
  Change change = Change::none;

  bool operator==(const MemberEntry&) const = default;
};

// The sum of a staging timeline's advances, and the last of them.
struct Advance {
  Nanos total = 0;
  Nanos size = 0;
  ShardTime to;  // Shard time is at least this once the step has been taken.
  uint64_t command = 0;
  bool reported = true;  // Its operator has been told, so the same words again are a new command.

  // How far UTC has been moved at a shard time.
  Nanos shift_at(ShardTime time) const { return time >= to ? total : total - size; }
};

// The last change of a clock, until its operator has been told. Meanwhile the same words are a repeat of it.
struct UnreportedChange {
  std::vector<uint8_t> request;
  ShardTime at;
  uint64_t command = 0;
};

struct SharedState {
  static constexpr size_t kMaxEncodedSize = 60'000;
  static constexpr size_t kMaxMemberBytes = 36'000;  // Over a thousand members.
  static constexpr size_t kRememberedCommands = 128;
  static constexpr size_t kMaxOtherBytes = 512;  // The frame, and the small fields.
  static_assert(kMaxMemberBytes + NamedClocks::kMaxEncodedSize + UtcHistory::kMaxEncodedSize +
                    kRememberedCommands * sizeof(uint64_t) + kMaxOtherBytes <=
                kMaxEncodedSize);

  uint64_t timeline = 0;
  Version version;
  std::vector<MemberEntry> members;
  std::vector<uint64_t> commands;  // The ids of the last that were applied.
  bool staging = false;
  Ancestry ancestry;
  Advance advance;
  UnreportedChange unreported;
  NamedClocks clocks;
  ShardTime outages_until;  // The clocks have skipped every outage up to this.
  UtcHistory utc_history;

  bool exists() const { return version.number != 0; }
  bool plausible() const;
};

inline constexpr FileFormat kSharedStateFormat{"shared-state", "a cluster's shared state", "SCLKSHRD", 1};

std::string encode_shared_state(const SharedState& state);
// Throws std::invalid_argument.
SharedState decode_shared_state(std::string_view bytes, LaterVersion later = LaterVersion::refuse);
// One that does not exist, if none is stored. Throws as load_record() does.
SharedState load_shared_state(Disk& disk);

void fields(auto& io, Version& version) { io(version.commanded, version.origin, version.ballot, version.number); }

}  // namespace shardclock::cluster
