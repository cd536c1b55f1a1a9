// The segment that holds the published clock.
#pragma once

#include "engine/shm/clock_reader.h"
#include "engine/shm/segment.h"
#include "engine/time/host_clock.h"

namespace shardclock {

struct ClockSegment {
  static constexpr const char* kName = "clock";
  static constexpr std::array<char, 8> kMagic = {'S', 'C', 'L', 'K', 'T', 'I', 'M', 'E'};
  static constexpr uint32_t kVersion = 1;

  SegmentHeader header;
  Seqlock<Publication> clock;

  // Both are safe under readers, and only the segment's one writer calls them.
  void copy_from(const ClockSegment& other) { clock.store(other.clock.load_or_empty()); }
  void withdraw() {
    Publication last = clock.load_or_empty();
    last.facts.state = State::unsynced;
    clock.store(last);
  }
};

using ClockReader = BasicClockReader<Seqlock<Publication>, HostClock>;

// The newest publication. Throws SystemError if no keeper could have made it; `path` names it in the message.
Publication checked_publication(const ClockSegment& segment, const std::string& path);

// A checked, read-only view of a daemon's clock. Throws SystemError.
class OpenClock {
 public:
  // An empty `run_dir` means the default.
  explicit OpenClock(const Path& run_dir);

  const ClockReader& reader() const { return reader_; }

 private:
  std::shared_ptr<const ClockSegment> segment_;
  ClockReader reader_;
};

}  // namespace shardclock
