// The floors: servers that send each datagram straight back, with no stamp, parsing, limiter or counter.
//
//   testbed_echo uring|mmsg|xdp INTERFACE
#include <fmt/format.h>
#include <liburing.h>
#include <netinet/in.h>

#include <string_view>

#include "bench/testbed/attached_program.h"

namespace shardclock::testbed {
namespace {

constexpr size_t kPayloadRoom = 128;

Descriptor open_socket() {
  Descriptor fd(checked(socket(AF_INET, SOCK_DGRAM, 0), "cannot open a socket"));
  const int buffer = 1 << 20, no_fragments = IP_PMTUDISC_PROBE;
  checked(setsockopt(fd.get(), SOL_SOCKET, SO_RCVBUFFORCE, &buffer, sizeof buffer), "cannot size the buffer");
  checked(setsockopt(fd.get(), IPPROTO_IP, IP_MTU_DISCOVER, &no_fragments, sizeof no_fragments), "cannot set DF");
  const sockaddr_in address = {AF_INET, htons(kServerPort), {htonl(kServerIp)}};
  checked(bind(fd.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), "cannot bind");
  return fd;
}

[[noreturn]] void echo_mmsg(int fd) {
  constexpr int kBatch = 64;
  uint8_t bytes[kBatch][kPayloadRoom];
  sockaddr_in senders[kBatch];
  iovec pieces[kBatch];
  mmsghdr messages[kBatch];
  for (int i = 0; i < kBatch; ++i) {
    pieces[i] = {bytes[i], kPayloadRoom};
    messages[i] = {{&senders[i], sizeof senders[i], &pieces[i], 1}};
  }
  for (;;) {
    const int count = checked(recvmmsg(fd, messages, kBatch, MSG_WAITFORONE, nullptr), "cannot receive");
    for (int i = 0; i < count; ++i) pieces[i].iov_len = messages[i].msg_len;
    sendmmsg(fd, messages, count, 0);
    for (int i = 0; i < count; ++i) pieces[i].iov_len = kPayloadRoom;
  }
}

class UringEcho {
 public:
  explicit UringEcho(int fd) {
    errno = -io_uring_queue_init(2 * kBuffers, &ring_, IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN);
    io_uring_buf_reg area = {.ring_addr = reinterpret_cast<uintptr_t>(free_), .ring_entries = kBuffers};
    if (errno == 0) errno = -io_uring_register_buf_ring(&ring_, &area, 0);
    if (errno == 0) errno = -io_uring_register_files(&ring_, &fd, 1);
    if (errno != 0) throw_errno(errno, "cannot set up io_uring");
    io_uring_register_ring_fd(&ring_);
    for (unsigned id = 0; id < kBuffers; ++id) give_back(id);
  }

  [[noreturn]] void run() {
    arm();
    for (;;) {
      io_uring_submit_and_wait(&ring_, 1);
      io_uring_cqe* done[2 * kBuffers];
      const unsigned count = io_uring_peek_batch_cqe(&ring_, done, std::size(done));
      bool ended = false;
      for (unsigned i = 0; i < count; ++i) {
        if (done[i]->user_data != kReceive) continue;
        if ((done[i]->flags & IORING_CQE_F_BUFFER) != 0) reply(done[i]->flags >> IORING_CQE_BUFFER_SHIFT);
        ended |= (done[i]->flags & IORING_CQE_F_MORE) == 0;
      }
      io_uring_cq_advance(&ring_, count);
      if (ended) arm();
    }
  }

 private:
  static constexpr unsigned kBuffers = 256;
  static constexpr uint64_t kReceive = 1, kSend = 2;

  struct Buffer {
    io_uring_recvmsg_out header;
    sockaddr_in sender;
    uint8_t payload[kPayloadRoom];
  };

  void arm() {
    io_uring_sqe* receive = io_uring_get_sqe(&ring_);
    io_uring_prep_recvmsg_multishot(receive, 0, &layout_, 0);
    receive->flags = IOSQE_FIXED_FILE | IOSQE_BUFFER_SELECT;
    receive->buf_group = 0;
    receive->user_data = kReceive;
  }

  // The send never waits and is submitted before anything more is received, so its buffer can go back at once.
  void reply(unsigned id) {
    Buffer& buffer = buffers_[id];
    io_uring_sqe* send = io_uring_get_sqe(&ring_);
    io_uring_prep_send(send, 0, buffer.payload, std::min<size_t>(buffer.header.payloadlen, kPayloadRoom), MSG_DONTWAIT);
    io_uring_prep_send_set_addr(send, reinterpret_cast<sockaddr*>(&buffer.sender), sizeof buffer.sender);
    send->flags = IOSQE_FIXED_FILE | IOSQE_CQE_SKIP_SUCCESS;
    send->user_data = kSend;
    give_back(id);
  }

  void give_back(unsigned id) {
    auto* tail_holder = reinterpret_cast<io_uring_buf_ring*>(free_);
    io_uring_buf& entry = free_[tail_holder->tail % kBuffers];
    entry.addr = reinterpret_cast<uintptr_t>(&buffers_[id]);
    entry.len = sizeof(Buffer);
    entry.bid = id;
    io_uring_buf_ring_advance(tail_holder, 1);
  }

  alignas(4096) io_uring_buf free_[kBuffers] = {};
  Buffer buffers_[kBuffers] = {};
  msghdr layout_ = {.msg_namelen = sizeof(sockaddr_in)};
  io_uring ring_ = {};
};

void run(std::string_view path, const char* interface) {
  if (path == "mmsg") echo_mmsg(open_socket().get());
  if (path == "uring") UringEcho(open_socket().get()).run();
  if (path != "xdp") throw std::invalid_argument("the path is uring, mmsg or xdp");
  const AttachedProgram program("echo", interface);
  pause();
}

}  // namespace
}  // namespace shardclock::testbed

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: testbed_echo uring|mmsg|xdp INTERFACE");
  shardclock::testbed::run(argv[1], argv[2]);
} catch (const std::exception& error) {
  fmt::print(stderr, "testbed_echo: {}\n", error.what());
  return 1;
}
