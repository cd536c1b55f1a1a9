// One source port of the load: a connected UDP socket that sends and receives many datagrams in a system call.
//
// With segmentation offload (UDP_SEGMENT and UDP_GRO), a run of datagrams also crosses this host's network stack as one
// packet. On the wire, and to the server, they are ordinary datagrams.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "engine/os/descriptor.h"
#include "engine/wire/responder.h"
#include "net/socket/address.h"

namespace shardclock {

// The most datagrams that every kernel with UDP_SEGMENT takes in one send.
inline constexpr size_t kMaxRun = 64;

// Room for what one read of a socket brings.
class ReceiveBatch {
 public:
  ReceiveBatch();
  ReceiveBatch(const ReceiveBatch&) = delete;

  // Calls `take` with each datagram of the last read.
  template <class Take>
  void for_each(Take take) const {
    for (size_t i = 0; i < count_; ++i) {
      std::span<const uint8_t> rest(buffers_[i].bytes, messages_[i].msg_len);
      const size_t size = datagram_size(messages_[i]);
      do {
        take(rest.first(std::min(size, rest.size())));
        rest = rest.subspan(std::min(size, rest.size()));
      } while (!rest.empty());
    }
  }

 private:
  friend class LoadSocket;
  // The most that the kernel hands over as one packet: its UDP_MAX_SEGMENTS.
  static constexpr size_t kMostMerged = 128;

  struct Buffer {
    iovec piece;
    alignas(cmsghdr) uint8_t control[CMSG_SPACE(sizeof(int))];
    uint8_t bytes[kMostMerged * kMaxPacketSize];
  };

  static size_t datagram_size(const mmsghdr& message);

  std::vector<Buffer> buffers_;
  std::array<mmsghdr, kMaxRun> messages_ = {};
  size_t count_ = 0;
};

class LoadSocket {
 public:
  // Throws SystemError.
  LoadSocket(const Address& server, bool offload);

  int fd() const { return socket_.get(); }
  // Sends at most kMaxRun datagrams, of `size` bytes each. Neither call waits.
  void send(std::span<uint8_t> datagrams, size_t size);
  void receive(ReceiveBatch& batch);

  // Lost because this socket's buffers or the interface's queue were full.
  // The kernel counts a run of merged replies as one.
  uint64_t dropped() const;
  // The last that the kernel reported, such as ECONNREFUSED, or 0.
  int network_error() const { return network_error_; }

 private:
  // Says whether the datagrams are done with.
  bool send_as_one(std::span<uint8_t> datagrams, size_t size);
  void send_singly(std::span<uint8_t> datagrams, size_t size);

  Descriptor socket_;
  bool offload_;
  uint64_t refused_ = 0;
  int network_error_ = 0;
};

}  // namespace shardclock
