#include "net/http/stamped_socket.h"

#include <linux/net_tstamp.h>
#include <sys/socket.h>

#include <utility>

#include "engine/time/host_clock.h"
#include "engine/wire/bytes.h"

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
  const ssize_t size = recvmsg(fd(), &message, MSG_DONTWAIT);
  // After a read that filled its buffer, the stamp could be that of a merged segment which that read has taken.
  const bool continues = std::exchange(may_have_more_, size == std::ssize(buffer));
  if (size <= 0) return {.ended = size == 0 || errno != EAGAIN};
  const cmsghdr* stamp = continues ? nullptr : CMSG_FIRSTHDR(&message);
  return {buffer.first(size), WallTime(stamp != nullptr ? to_nanos(load<timespec>(CMSG_DATA(stamp))) : 0)};
}

}  // namespace shardclock::http
