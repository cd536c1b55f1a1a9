// A TCP socket whose reads say when their bytes arrived, where the kernel's stamp can be trusted for that.
//
// The kernel gives a read one stamp: that of the segment that is last in the stream (tcp_recvmsg_locked and
// tcp_try_coalesce), which need not be the last to have arrived. When a lost or overtaken segment fills a gap, the read
// has the stamp of one that waited behind the gap (tcp_ofo_queue), and a tunnel's GRO keeps the stamp of the first
// segment that it merges. Either is early for some of the bytes. So a stamp is used only if exactly one segment of data
// has arrived since the previous read, and the stamp is from after that read. It is then that segment's, and every byte
// read so far had arrived by that time.
#pragma once

#include <span>

#include "engine/os/descriptor.h"
#include "engine/time/time.h"

namespace shardclock::http {

// The rule above, with no socket.
class StampCheck {
 public:
  // After a read: its stamp, the socket's count of data segments, and the time once that count was taken.
  // Returns the stamp, or 0.
  WallTime trusted(WallTime stamp, uint32_t segments, WallTime counted_at) {
    const bool is_the_only_new_segments = segments - segments_ == 1 && stamp > counted_at_;
    segments_ = segments;
    counted_at_ = counted_at;
    return is_the_only_new_segments ? stamp : WallTime();
  }

 private:
  uint32_t segments_ = 0;
  WallTime counted_at_{INT64_MAX};
};

class StampedSocket {
 public:
  struct Received {
    std::span<const uint8_t> bytes;
    WallTime stamp;
    bool ended = false;  // By the peer, or by an error.
  };

  explicit StampedSocket(Descriptor socket);

  int fd() const { return socket_.get(); }
  // Never waits.
  Received receive(std::span<uint8_t> buffer);
  // When the bytes of the last read had arrived, given its stamp, or 0 if that is not known. Call it once a read.
  WallTime arrival(WallTime stamp);

 private:
  Descriptor socket_;
  StampCheck check_;
};

}  // namespace shardclock::http
