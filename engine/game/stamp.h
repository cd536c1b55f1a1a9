// A time with the id of its timeline or game clock, and which stamps a fork accepts.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "engine/time/time.h"

namespace shardclock {

struct Stamp {
  uint64_t id = 0;
  int64_t ns = 0;

  friend constexpr bool operator==(Stamp, Stamp) = default;
};

// Sixteen hexadecimal digits, a colon, the nanoseconds in decimal, and a NUL.
using StampText = std::array<char, 38>;
StampText format_stamp(Stamp stamp);
// White space around it, and capitals, make no difference.
std::optional<Stamp> parse_stamp(std::string_view text);

// What a timeline or a game clock was forked from, parent first: each one's id, and its time at the fork. Unused
// entries are zero.
struct Ancestry {
  static constexpr size_t kMaxDepth = 4;

  std::array<Stamp, kMaxDepth> forks{};

  // That of a child. The oldest ancestor is forgotten if there is no room.
  constexpr Ancestry forked(Stamp parent) const {
    Ancestry child{{parent}};
    std::copy(forks.begin(), forks.end() - 1, child.forks.begin() + 1);
    return child;
  }
  constexpr size_t depth() const {
    return std::find_if(forks.begin(), forks.end(), [](Stamp fork) { return fork.id == 0; }) - forks.begin();
  }

  // Whether a stamp means the same to the owner of this ancestry, whose id is `own`, as to whoever made it.
  constexpr bool accepts(uint64_t own, Stamp stamp) const {
    const auto shared = [&](Stamp fork) { return stamp.id == fork.id && stamp.ns <= fork.ns; };
    return stamp.id != 0 && (stamp.id == own || std::any_of(forks.begin(), forks.end(), shared));
  }

  friend constexpr bool operator==(const Ancestry&, const Ancestry&) = default;
};

}  // namespace shardclock
