// poll, recvmmsg and sendmmsg, for hosts where io_uring is blocked.
#include <poll.h>

#include "net/reactor/back_end.h"
#include "net/socket/stamped_send.h"

namespace shardclock {
namespace {

class MmsgBackEnd final : public BackEnd {
 public:
  MmsgBackEnd(std::span<const Listener> listeners, const StopSignal& stop) : listeners_(listeners), stop_(stop) {
    for (const Listener& listener : listeners) events_.push_back({.fd = listener.socket.get(), .events = POLLIN});
    events_.push_back({.fd = stop.fd(), .events = POLLIN});
    for (size_t i = 0; i < kBatch; ++i) prepare(i);
  }

  void run(PacketPath& path) override {
    while (!stop_.raised()) {
      if (poll(events_.data(), events_.size(), -1) <= 0) continue;
      for (size_t i = 0; i < listeners_.size(); ++i) {
        if ((events_[i].revents & POLLERR) != 0) empty_error_queue(events_[i].fd);
        if (events_[i].revents != 0) serve(listeners_[i], path);
      }
    }
    for (const Listener& listener : listeners_) {
      for (int turn = 0; turn < kMostLastTurns; ++turn) {
        if (!serve(listener, path)) break;
      }
    }
  }

  // sendmmsg stops at the first reply that the kernel refuses.
  void send_batch(const Listener& listener, std::span<mmsghdr> replies) override {
    for (size_t done = 0; done < replies.size();) {
      done += std::max(sendmmsg(listener.socket.get(), &replies[done], replies.size() - done, MSG_DONTWAIT), 0);
      if (done < replies.size()) replies[done++].msg_len = 0;
    }
  }

 private:
  static constexpr size_t kBatch = 64;

  struct Buffer {
    Address from;
    iovec data;
    alignas(cmsghdr) uint8_t control[kControlSize];
    uint8_t bytes[kMaxDatagram];
  };

  void prepare(size_t i) {
    Buffer& buffer = buffers_[i];
    buffer.data = {buffer.bytes, sizeof buffer.bytes};
    messages_[i].msg_hdr = {.msg_name = &buffer.from,
                            .msg_namelen = sizeof buffer.from,
                            .msg_iov = &buffer.data,
                            .msg_iovlen = 1,
                            .msg_control = buffer.control,
                            .msg_controllen = sizeof buffer.control};
  }

  // Says whether anything was waiting.
  bool serve(const Listener& listener, PacketPath& path) {
    // MSG_TRUNC gives each datagram's whole length.
    const int count = recvmmsg(listener.socket.get(), messages_, kBatch, MSG_DONTWAIT | MSG_TRUNC, nullptr);
    if (count <= 0) return false;
    path.begin_batch();
    for (int i = 0; i < count; ++i) path.prefetch(buffers_[i].from);
    for (int i = 0; i < count; ++i) {
      Buffer& buffer = buffers_[i];
      path.handle(
          listener,
          {buffer.from, {buffer.control, messages_[i].msg_hdr.msg_controllen}, buffer.bytes, messages_[i].msg_len});
      prepare(i);
    }
    path.flush();
    return true;
  }

  std::span<const Listener> listeners_;
  const StopSignal& stop_;
  std::vector<pollfd> events_;
  Buffer buffers_[kBatch] = {};
  mmsghdr messages_[kBatch] = {};
};

}  // namespace

std::unique_ptr<BackEnd> make_mmsg_back_end(std::span<const Listener> listeners, const StopSignal& stop) {
  return std::make_unique<MmsgBackEnd>(listeners, stop);
}

}  // namespace shardclock
