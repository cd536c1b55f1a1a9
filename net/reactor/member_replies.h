// Answers a fellow member's poll twice: at once, and again with the moment at which the first reply really left.
//
// Both are ordinary replies, and both leave no earlier than the second one's t3. So the member takes that t3 with the
// first arrival, and its round trip holds the network alone. If either is lost, the other is still right by itself.
#pragma once

#include <sys/socket.h>

#include "engine/shm/clock_segment.h"
#include "engine/time/stamp_converter.h"
#include "engine/timeline/local_timeline.h"
#include "engine/wire/responder.h"

namespace shardclock {

class MemberReplies {
 public:
  explicit MemberReplies(LocalTimeline<ClockReader>& timeline) : timeline_(timeline) {}

  // `message` has the address and a buffer for the replies, and `arrived` is the kernel's stamp of the poll. Returns
  // how long the poll waited, or nothing if the kernel refused the first reply.
  std::optional<Nanos> send(int socket, const msghdr& message, Decision decision, WallTime arrived);

 private:
  LocalTimeline<ClockReader>& timeline_;
  StampConverter<ShardTime> stamps_;
  WallTime aligned_at_{INT64_MAX};
};

}  // namespace shardclock
