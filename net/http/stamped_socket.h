// A TCP socket whose reads come with the kernel's stamp of their arrival.
//
// A client's bound holds as long as t2 is not before the ping was sent. The kernel gives a read one stamp, which is the
// arrival of one of the segments that the read took bytes from: usually the last in the stream (tcp_recvmsg_locked),
// but the first of those that a tunnel's GRO has merged. Whichever it is, and in whatever order the segments came, the
// read's first byte had been sent by then. So the stamp is good for the message that holds that byte, and no other.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "engine/os/descriptor.h"
#include "engine/time/time.h"

namespace shardclock::http {

class StampedSocket {
 public:
  struct Received {
    std::span<const uint8_t> bytes;
    WallTime stamp;      // Not before the first of the bytes was sent. 0 if there is none.
    bool ended = false;  // By the peer, or by an error.
  };

  explicit StampedSocket(Descriptor socket);

  int fd() const { return socket_.get(); }
  // Neither call waits. send() says how many bytes the socket took, or nothing if the connection has failed.
  Received receive(std::span<uint8_t> buffer);
  std::optional<size_t> send(std::span<const uint8_t> bytes) const;
  // Whether the last read filled its buffer.
  bool may_have_more() const { return may_have_more_; }

 private:
  Descriptor socket_;
  bool may_have_more_ = false;
};

}  // namespace shardclock::http
