// The segment that holds the named clocks, the history of UTC and the timeline's facts, and how a named clock is read
// from it. docs/game-formats.md describes the layout, and game_writer.h says why a reading never goes back.
#pragma once

#include "engine/game/holder.h"
#include "engine/game/named/named_clocks.h"
#include "engine/game/timeline_facts.h"
#include "engine/game/utc_history.h"
#include "engine/shm/clock_reader.h"
#include "engine/shm/segment.h"

namespace shardclock {

inline constexpr ShardTime kEndOfTime(INT64_MAX);

// One change of a clock, with its rate also in fixed point, because a division would cost a third of a read.
struct GameLine {
  struct Slope {
    uint64_t whole = 0;
    // In units of 2^-128, rounded up. Over any length that is less than 2^-65 too much, so the result is exact.
    uint64_t fraction_high = 0;
    uint64_t fraction_low = 0;

    friend bool operator==(const Slope&, const Slope&) = default;
  };

  ShardTime from = kEndOfTime;
  GameTime reading;
  Slope slope;
  GameRate rate;

  static GameLine of(const RateChange& change, GameTime reading);

  // The same as GameClock::at, for a time that is not before `from`.
  [[gnu::always_inline]] GameResult<GameTime> at(ShardTime time) const {
    using Wide = unsigned __int128;
    const Wide elapsed = static_cast<uint64_t>(time.ns) - static_cast<uint64_t>(from.ns);
    const Wide fraction = (elapsed * slope.fraction_high + (elapsed * slope.fraction_low >> 64)) >> 64;
    const Wide sum = static_cast<uint64_t>(reading.ns) + elapsed * slope.whole + fraction;
    if (sum > INT64_MAX) [[unlikely]]
      return GameError::overflow;
    return GameTime(static_cast<int64_t>(sum));
  }

  friend bool operator==(const GameLine&, const GameLine&) = default;
};

// One named clock on this host. A clock keeps its entry for as long as it exists.
struct ClockEntry {
  uint64_t id = 0;                 // 0 if there is no clock here.
  ShardTime expires = kEndOfTime;  // There is no reading after this. It is set only in the middle of a change.
  GameTime floor = kNoFloor;       // The reading is never less.
  std::array<GameLine, GameClock::kMaxChanges> lines;  // Newest first.
  uint64_t revision = 0;
  uint64_t skips_downtime = 0;
  uint64_t removed_id = 0;  // The clock that was here, to which the floor still applies should it come back.
  std::array<char, kMaxClockName> padded_name{};
  Ancestry ancestry;

  static ClockEntry of(const NamedClock& named);
  std::string_view name() const;
  ClockDowntime downtime() const { return skips_downtime != 0 ? ClockDowntime::skip : ClockDowntime::count; }
  // Fails if no writer could have made it.
  GameResult<GameClock> clock() const;

  friend bool operator==(const ClockEntry&, const ClockEntry&) = default;
};

struct FactsEntry {
  uint64_t timeline = 0;  // 0 until it is first published.
  uint32_t utc_confirmed = 0;
  uint32_t staging = 0;
  Ancestry ancestry;

  friend bool operator==(const FactsEntry&, const FactsEntry&) = default;
};

struct HistoryEntry {
  uint64_t timeline = 0;
  UtcHistory history;

  friend bool operator==(const HistoryEntry&, const HistoryEntry&) = default;
};

// For the writer alone, which may be restarted: how far readers can have got.
struct ServedEntry {
  ShardTime until = kNoTime;
  uint64_t serving = 0;
};

struct GameSegment {
  static constexpr const char* kName = "game";
  static constexpr std::array<char, 8> kMagic = {'S', 'C', 'L', 'K', 'G', 'A', 'M', 'E'};
  static constexpr uint32_t kVersion = 1;

  SegmentHeader header;
  Seqlock<FactsEntry> facts;
  Seqlock<ServedEntry> served;
  Seqlock<HistoryEntry> utc;
  std::array<Seqlock<ClockEntry>, NamedClocks::kMaxClocks> clocks;

  // False for what an earlier daemon left behind, on another timeline.
  bool describes(uint64_t timeline) const { return facts.load().value_or(FactsEntry{}).timeline == timeline; }
  // What was published for this timeline. If nothing was, nothing is claimed.
  TimelineFacts facts_of(uint64_t timeline) const;
  UtcHistory history_of(uint64_t timeline) const;

  // Both are safe under readers, and only the segment's one writer calls them.
  void copy_from(const GameSegment& other);
  void withdraw();
};

struct NamedReading {
  HeldReading held;
  ShardTime shard;
  GameRate rate;
  uint64_t revision = 0;
};

// Reads the clock `id`, with no lock, system call or allocation. `shard_now()` gives shard time or kNoTime. It is
// called between the two loads of the entry's sequence, so the entry was the newest one at that shard time.
template <class ShardNow>
[[gnu::always_inline]] inline GameResult<NamedReading> read_named_clock(const Seqlock<ClockEntry>& entry, uint64_t id,
                                                                        const ShardNow& shard_now) {
  using Slot = Seqlock<ClockEntry>::Slot;
  uint64_t found = 0, revision = 0;
  ShardTime now, expires;
  GameTime floor;
  GameLine line;
  const bool whole = entry.read([&](const Slot& slot) {
    now = shard_now();
    found = slot.get<uint64_t>(offsetof(ClockEntry, id));
    expires = slot.get<ShardTime>(offsetof(ClockEntry, expires));
    floor = slot.get<GameTime>(offsetof(ClockEntry, floor));
    revision = slot.get<uint64_t>(offsetof(ClockEntry, revision));
    line = slot.get<GameLine>(offsetof(ClockEntry, lines));
    for (size_t older = 1; line.from > now && older < GameClock::kMaxChanges; ++older) [[unlikely]] {
        line = slot.get<GameLine>(offsetof(ClockEntry, lines) + older * sizeof(GameLine));
      }
  });
  if (whole && found != id) [[unlikely]]
    return GameError::no_such_clock;
  if (!whole || now == kNoTime || now > expires) [[unlikely]]
    return GameError::no_time;
  const GameResult<HeldReading> held = hold_at(floor, line.from <= now ? line.at(now) : GameError::unknown_time);
  if (!held) [[unlikely]]
    return held.error;
  return NamedReading{held.value, now, line.rate, revision};
}

}  // namespace shardclock
