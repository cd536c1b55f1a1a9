// What a reactor does with a datagram, whichever back end received it. No lock, allocation or log line.
#pragma once

#include <span>

#include "engine/shm/clock_segment.h"
#include "engine/shm/counters.h"
#include "engine/timeline/local_timeline.h"
#include "engine/wire/responder.h"
#include "net/reactor/listener.h"
#include "net/reactor/stamps.h"

namespace shardclock {

// Room for the control messages that a listener asks for: three stamps, and the address that was asked.
inline constexpr size_t kControlSize = CMSG_SPACE(3 * sizeof(timespec)) + CMSG_SPACE(sizeof(in6_pktinfo));

struct Datagram {
  const Address& from;
  std::span<uint8_t> control;
  const uint8_t* bytes;  // The first kMaxPacketSize of them.
  size_t size;
};

class PacketPath {
 public:
  PacketPath(const ClockReader& clock, const Seqlock<Policy>& policy, CounterRow& counters);

  // Call after receiving a batch, before handling it.
  void begin_batch();
  // The datagram's memory is free again on return.
  void handle(const Listener& listener, const Datagram& datagram);
  // Sends the replies that are still waiting.
  void flush();

 private:
  // Replies that share a system call share a t3, which is early by the cost of those before them.
  static constexpr size_t kSendBatch = 8;

  struct Reply {
    Decision decision;
    Address to;
    iovec data;
    alignas(cmsghdr) uint8_t control[CMSG_SPACE(sizeof(in6_pktinfo))];
    alignas(8) uint8_t bytes[kMaxPacketSize];
  };

  LocalTimeline<ClockReader> timeline_;
  StampConverter stamps_;
  SeqlockCache<Policy> policy_;
  CounterRow& counters_;
  int socket_ = -1;  // The one that the waiting replies leave by.
  size_t waiting_ = 0;
  Reply replies_[kSendBatch] = {};
  mmsghdr messages_[kSendBatch] = {};
  alignas(64) Limiter limiter_;
};

}  // namespace shardclock
