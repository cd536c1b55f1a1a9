// Learns how long a reply takes from the reading of the clock to the network card, so that t3 can allow for it.
//
// The kernel stamps a few replies as they leave. The delay grows with the time since the last send, as caches cool, so
// samples are kept by that time.
//
// An estimate that is too long shortens the client's round trip, and a client rejects one that is more than its clock's
// resolution, a microsecond by default, below zero. So no estimate is far above the delay of the quickest sends ever
// measured, and the client's own send and the network are a margin on top of that. Nor does an estimate count the
// replies that are ahead in a batch, since the kernel may refuse those in no time.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "engine/time/time.h"

namespace shardclock {

class SendDelay {
 public:
  // For a host that has only ever been measured cold. A round trip through two network cards takes longer.
  static constexpr Nanos kLongest = 5 * kMicrosecond;
  // Half of a client's microsecond. The other half is for the stamping itself, which makes a sample a little long.
  static constexpr Nanos kMostAboveQuickest = 500;
  // Each class of idle time takes this many samples in a row, so that most find the kernel's code for stamps warm.
  static constexpr size_t kSamples = 8;
  // From one row of samples to the next. A sample costs about as much as a reply.
  static constexpr Nanos kSampleInterval = 250 * kMillisecond;

  // For a send that comes `idle` after the last. It is 0 until such sends have been measured.
  Nanos estimate(Nanos idle) const { return std::min(classes_[class_of(idle)].usual, limit_); }

  bool wants_sample(Nanos idle, ShardTime now) const {
    const IdleClass& own = classes_[class_of(idle)];
    // A new timeline may be behind the old one.
    return own.count != 0 || now >= own.sampled_at + kSampleInterval || now < own.sampled_at;
  }

  // `delay` is not positive if the kernel gave no stamp, or the wall clock stepped back. That ends the row.
  void add_sample(Nanos idle, ShardTime now, Nanos delay) {
    IdleClass& own = classes_[class_of(idle)];
    own.sampled_at = now;
    own.delays[own.count] = delay;
    own.count = delay > 0 ? own.count + 1 : 0;
    if (own.count < kSamples) return;
    own.count = 0;
    // Interrupts only ever add to a delay, so the lower quartile stands for the row.
    std::sort(own.delays.begin(), own.delays.end());
    own.usual = own.delays[kSamples / 4];
    limit_ = std::min(limit_, own.usual + kMostAboveQuickest);
  }

 private:
  // The first class is for less than 16 µs, each is four times as long as the last, and the last is for over 16 ms.
  static constexpr size_t kClasses = 7;
  static constexpr Nanos kShortestIdle = 16 * kMicrosecond;

  struct IdleClass {
    ShardTime sampled_at{-kSampleInterval};
    Nanos usual = 0;
    size_t count = 0;  // Of the row that is being taken.
    std::array<Nanos, kSamples> delays = {};
  };

  static size_t class_of(Nanos idle) {
    const auto units = static_cast<uint64_t>(std::max<Nanos>(idle, 0)) / kShortestIdle;
    return std::min<size_t>((std::bit_width(units) + 1) / 2, kClasses - 1);
  }

  Nanos limit_ = kLongest;
  std::array<IdleClass, kClasses> classes_;
};

}  // namespace shardclock
