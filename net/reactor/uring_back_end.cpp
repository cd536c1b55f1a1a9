// io_uring: one multishot receive for each socket, into a ring of provided buffers.
#include <liburing.h>
#include <poll.h>

#include "net/reactor/back_end.h"

namespace shardclock {
namespace {

[[noreturn]] void throw_unavailable(int error) {
  throw_errno(error, "io_uring is not available",
              error == ENOMEM   ? "raise the limit on locked memory (ulimit -l)"
              : error == EINVAL ? "multishot receive needs Linux 6.0"
                                : "allow it in the seccomp profile and in the sysctl kernel.io_uring_disabled");
}

class Ring {
 public:
  Ring(unsigned submissions, unsigned completions) {
    // SINGLE_ISSUER came in Linux 6.0 with multishot recvmsg, so it also tests for that. DEFER_TASKRUN came in 6.1.
    int result = 0;
    for (const unsigned task_run : {IORING_SETUP_DEFER_TASKRUN, IORING_SETUP_COOP_TASKRUN}) {
      io_uring_params params{.cq_entries = completions,
                             .flags = IORING_SETUP_CQSIZE | IORING_SETUP_SINGLE_ISSUER | task_run};
      result = io_uring_queue_init_params(submissions, &ring_, &params);
      if (result != -EINVAL) break;
    }
    if (result < 0) throw_unavailable(-result);
  }
  Ring(const Ring&) = delete;
  ~Ring() { io_uring_queue_exit(&ring_); }

  io_uring* get() { return &ring_; }

 private:
  io_uring ring_{};
};

class UringBackEnd final : public BackEnd {
 public:
  UringBackEnd(std::span<const Listener> listeners, const StopSignal& stop)
      : listeners_(listeners), stop_(stop), ring_(listeners.size() + 1, 2 * kBuffers + listeners.size()) {
    io_uring_buf_reg buffers{.ring_addr = reinterpret_cast<uintptr_t>(offered_), .ring_entries = kBuffers};
    if (const int result = io_uring_register_buf_ring(ring_.get(), &buffers, 0); result < 0) throw_unavailable(-result);
    for (unsigned id = 0; id < kBuffers; ++id) offer(id);
    publish_offers();
  }

  // Cancelling frees the sockets now; closing the ring would do it at some later time, and write to freed buffers.
  ~UringBackEnd() override {
    io_uring_sync_cancel_reg everything{.flags = IORING_ASYNC_CANCEL_ANY, .timeout = {-1, -1}};
    io_uring_register_sync_cancel(ring_.get(), &everything);
  }

  void run(PacketPath& path) override {
    io_uring_sqe* wake = io_uring_get_sqe(ring_.get());
    io_uring_prep_poll_add(wake, stop_.fd(), POLLIN);
    io_uring_sqe_set_data64(wake, kStopTag);
    for (size_t i = 0; i < listeners_.size(); ++i) arm(i);

    while (!stop_.raised()) {
      const int result = io_uring_submit_and_wait(ring_.get(), 1);
      if (result < 0 && result != -EINTR && result != -EAGAIN && result != -EBUSY)
        throw_errno(-result, "io_uring_enter");
      io_uring_cqe* completions[kBuffers];
      const unsigned count = io_uring_peek_batch_cqe(ring_.get(), completions, kBuffers);
      path.begin_batch();
      for (const io_uring_cqe* completion : std::span(completions, count)) complete(*completion, path);
      path.flush();
      io_uring_cq_advance(ring_.get(), count);
      publish_offers();
    }
  }

 private:
  static constexpr unsigned kBuffers = 256;
  static constexpr uint64_t kStopTag = ~uint64_t{0};

  // As the kernel lays it out, with no padding of its own: the name takes 32 bytes to keep the rest aligned.
  struct alignas(64) Buffer {
    io_uring_recvmsg_out header;
    Address from;
    alignas(cmsghdr) uint8_t control[kControlSize];
    uint8_t bytes[kMaxPacketSize];
  };

  void arm(size_t listener) {
    io_uring_sqe* entry = io_uring_get_sqe(ring_.get());
    // MSG_TRUNC gives each datagram's whole length.
    io_uring_prep_recvmsg_multishot(entry, listeners_[listener].socket.get(), &shape_, MSG_TRUNC);
    entry->flags |= IOSQE_BUFFER_SELECT;
    entry->buf_group = 0;
    io_uring_sqe_set_data64(entry, listener);
  }

  // A receive ends when the buffers run out, on an error, or on an empty datagram; its last completion may still
  // hold a buffer.
  void complete(const io_uring_cqe& completion, PacketPath& path) {
    if (completion.user_data == kStopTag) return;
    if ((completion.flags & IORING_CQE_F_BUFFER) != 0) {
      const unsigned id = completion.flags >> IORING_CQE_BUFFER_SHIFT;
      Buffer& buffer = buffers_[id];
      if (completion.res >= 0) {
        path.handle(listeners_[completion.user_data],
                    {buffer.from, {buffer.control, buffer.header.controllen}, buffer.bytes, buffer.header.payloadlen});
      }
      offer(id);
    }
    if ((completion.flags & IORING_CQE_F_MORE) == 0) arm(completion.user_data);
  }

  // Written out because, in C++, some versions of the kernel's header put io_uring_buf_ring's array at the wrong
  // offset. The ring's tail overlays the first entry's reserved field.
  void offer(unsigned id) {
    io_uring_buf& entry = offered_[tail_++ % kBuffers];
    entry.addr = reinterpret_cast<uintptr_t>(&buffers_[id]);
    entry.len = offsetof(Buffer, bytes) + kMaxPacketSize;
    entry.bid = id;
  }
  void publish_offers() { std::atomic_ref(offered_[0].resv).store(tail_, std::memory_order_release); }

  // Page-aligned on every architecture.
  alignas(65536) io_uring_buf offered_[kBuffers] = {};
  Buffer buffers_[kBuffers] = {};
  uint16_t tail_ = 0;
  msghdr shape_{.msg_namelen = offsetof(Buffer, control) - offsetof(Buffer, from), .msg_controllen = kControlSize};
  std::span<const Listener> listeners_;
  const StopSignal& stop_;
  Ring ring_;
};

}  // namespace

std::unique_ptr<BackEnd> make_uring_back_end(std::span<const Listener> listeners, const StopSignal& stop) {
  return std::make_unique<UringBackEnd>(listeners, stop);
}

}  // namespace shardclock
