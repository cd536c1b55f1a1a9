#include "net/load/load_socket.h"

#include <linux/sock_diag.h>
#include <netinet/udp.h>

#include "net/socket/stamped_send.h"

namespace shardclock {
namespace {

constexpr int kReceiveBuffer = 4 << 20;

bool means_full_buffer(int error) { return error == EAGAIN || error == ENOBUFS; }

}  // namespace

ReceiveBatch::ReceiveBatch() : buffers_(kMaxRun) {
  for (size_t i = 0; i < kMaxRun; ++i) {
    Buffer& buffer = buffers_[i];
    buffer.piece = {buffer.bytes, sizeof buffer.bytes};
    messages_[i].msg_hdr = {.msg_iov = &buffer.piece,
                            .msg_iovlen = 1,
                            .msg_control = buffer.control,
                            .msg_controllen = sizeof buffer.control};
  }
}

// Only merged datagrams come with a control message, which is UDP_GRO's.
size_t ReceiveBatch::datagram_size(const mmsghdr& message) {
  const cmsghdr* merged = CMSG_FIRSTHDR(&message.msg_hdr);
  return merged != nullptr ? load<int>(CMSG_DATA(merged)) : message.msg_len;
}

LoadSocket::LoadSocket(const Address& server, bool offload)
    : socket_(
          checked(socket(server.any.sa_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), "cannot open a socket")) {
  checked(setsockopt(fd(), SOL_SOCKET, SO_RCVBUF, &kReceiveBuffer, sizeof kReceiveBuffer),
          "cannot size a socket's buffer");
  if (connect(fd(), &server.any, server.size()) != 0) throw_errno(errno, "cannot reach " + server.text());
  const int on = 1;
  // Without this, a send succeeds when the interface's full queue has dropped it.
  checked(server.is_v6() ? setsockopt(fd(), SOL_IPV6, IPV6_RECVERR, &on, sizeof on)
                         : setsockopt(fd(), SOL_IP, IP_RECVERR, &on, sizeof on),
          "cannot ask for a socket's errors");
  // UDP_GRO is the younger of the two, so a kernel that has it would not ignore UDP_SEGMENT.
  offload_ = offload && setsockopt(fd(), SOL_UDP, UDP_GRO, &on, sizeof on) == 0;
}

void LoadSocket::send(std::span<uint8_t> datagrams, size_t size) {
  if (offload_ && datagrams.size() > size && send_as_one(datagrams, size)) return;
  send_singly(datagrams, size);
}

bool LoadSocket::send_as_one(std::span<uint8_t> datagrams, size_t size) {
  iovec piece = {datagrams.data(), datagrams.size()};
  alignas(cmsghdr) uint8_t control[CMSG_SPACE(sizeof(uint16_t))] = {};
  const msghdr message = {.msg_iov = &piece, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
  cmsghdr* header = CMSG_FIRSTHDR(&message);
  *header = {.cmsg_len = CMSG_LEN(sizeof(uint16_t)), .cmsg_level = SOL_UDP, .cmsg_type = UDP_SEGMENT};
  store<uint16_t>(CMSG_DATA(header), size);
  if (sendmsg(fd(), &message, 0) >= 0) return true;
  if (means_full_buffer(errno)) {
    refused_ += datagrams.size() / size;
    return true;
  }
  // The route cannot segment: it has IPsec, a tiny MTU or, on older kernels, a card without checksum offload.
  if (errno == EIO || errno == EINVAL || errno == EMSGSIZE) {
    offload_ = false;
  } else {
    network_error_ = errno;
  }
  return false;
}

void LoadSocket::send_singly(std::span<uint8_t> datagrams, size_t size) {
  iovec pieces[kMaxRun];
  mmsghdr messages[kMaxRun];
  const size_t count = datagrams.size() / size;
  for (size_t i = 0; i < count; ++i) {
    pieces[i] = {&datagrams[i * size], size};
    messages[i] = {.msg_hdr = {.msg_iov = &pieces[i], .msg_iovlen = 1}};
  }
  for (size_t done = 0; done < count;) {
    const int sent = sendmmsg(fd(), &messages[done], count - done, 0);
    done += std::max(sent, 1);
    if (sent >= 0) continue;
    if (means_full_buffer(errno)) {
      ++refused_;
    } else {
      network_error_ = errno;
    }
  }
}

void LoadSocket::receive(ReceiveBatch& batch) {
  for (size_t i = 0; i < batch.count_; ++i)
    batch.messages_[i].msg_hdr.msg_controllen = sizeof batch.buffers_[i].control;
  const int count = recvmmsg(fd(), batch.messages_.data(), batch.messages_.size(), 0, nullptr);
  batch.count_ = std::max(count, 0);
  if (count >= 0) return;
  if (errno != EAGAIN) network_error_ = errno;
  empty_error_queue(fd());
}

uint64_t LoadSocket::dropped() const {
  uint32_t memory[SK_MEMINFO_VARS] = {};
  socklen_t size = sizeof memory;
  checked(getsockopt(fd(), SOL_SOCKET, SO_MEMINFO, memory, &size), "cannot read a socket's drops");
  return refused_ + memory[SK_MEMINFO_DROPS];
}

}  // namespace shardclock
