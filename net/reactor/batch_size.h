// How many replies may share a system call.
//
// Replies that leave together share a t3, which is early by the cost of those before them, but sending each alone costs
// a third of the capacity. So the size follows the backlog, averaged over many reads: a burst or a stall is still
// answered one reply at a time, and a load that lasts gets batches that are just large enough to keep up.
#pragma once

#include <algorithm>
#include <cstddef>

#include "net/reactor/sender.h"

namespace shardclock {

class BatchSize {
 public:
  // Takes the number of datagrams that each read finds.
  void note_backlog(size_t datagrams) {
    usual_backlog_ += (static_cast<double>(datagrams) - usual_backlog_) / kReadsAveraged;
    const double size = (usual_backlog_ - kHarmlessBacklog) * kRepliesPerExtraDatagram;
    size_ = static_cast<size_t>(std::clamp<double>(size, 1, Sender::kMaxBatch));
  }

  size_t get() const { return size_; }

 private:
  // Batches start once some 8,000 datagrams have been read from long backlogs. That is more than a few lost time
  // slices cause, and the excess meanwhile fits in the socket's buffer.
  static constexpr double kReadsAveraged = 512;
  // Random arrivals stay well under this until a core is close to what it can send one at a time.
  static constexpr double kHarmlessBacklog = 16;
  static constexpr double kRepliesPerExtraDatagram = 4;

  double usual_backlog_ = 0;
  size_t size_ = 1;
};

}  // namespace shardclock
