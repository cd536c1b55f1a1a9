#include "net/http/stamped_socket.h"

#include <linux/net_tstamp.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <utility>

#include "engine/time/host_clock.h"
#include "engine/wire/bytes.h"

// It makes its system calls directly. In a process with threads, the C library's recvmsg and send are cancellation
// points, whose atomic operations take 2% of a ping's time.
namespace shardclock::http {

StampedSocket::StampedSocket(Descriptor socket) : socket_(std::move(socket)) {
  const int stamps = SOF_TIMESTAMPING_RX_SOFTWARE | SOF_TIMESTAMPING_SOFTWARE;
  setsockopt(fd(), SOL_SOCKET, SO_TIMESTAMPING, &stamps, sizeof stamps);
}

StampedSocket::Received StampedSocket::receive(std::span<uint8_t> buffer) {
  constexpr size_t kStamps = 3;  // The software stamp is the first.
  alignas(cmsghdr) uint8_t control[CMSG_SPACE(kStamps * sizeof(timespec))];
  iovec data = {buffer.data(), buffer.size()};
  msghdr message = {.msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
  const ssize_t size = syscall(SYS_recvmsg, fd(), &message, MSG_DONTWAIT);
  // After a read that filled its buffer, the stamp could be that of a merged segment which that read has taken.
  const bool continues = std::exchange(may_have_more_, size == std::ssize(buffer));
  if (size <= 0) return {.ended = size == 0 || errno != EAGAIN};
  const cmsghdr* stamp = continues ? nullptr : CMSG_FIRSTHDR(&message);
  return {buffer.first(size), WallTime(stamp != nullptr ? to_nanos(load<timespec>(CMSG_DATA(stamp))) : 0)};
}

std::optional<size_t> StampedSocket::send(std::span<const uint8_t> bytes) const {
  const ssize_t sent = syscall(SYS_sendto, fd(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL, nullptr, 0);
  if (sent >= 0) return sent;
  return errno == EAGAIN ? std::optional<size_t>(0) : std::nullopt;
}

}  // namespace shardclock::http
