#include "net/http/stamped_socket.h"

#include <linux/net_tstamp.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include "engine/time/host_clock.h"
#include "engine/wire/bytes.h"

namespace shardclock::http {

StampedSocket::StampedSocket(Descriptor socket) : socket_(std::move(socket)) {
  const int stamps = SOF_TIMESTAMPING_RX_SOFTWARE | SOF_TIMESTAMPING_SOFTWARE;
  setsockopt(fd(), SOL_SOCKET, SO_TIMESTAMPING, &stamps, sizeof stamps);
  arrival({});  // The first count, so that the first read can have a stamp.
}

StampedSocket::Received StampedSocket::receive(std::span<uint8_t> buffer) {
  constexpr size_t kStamps = 3;  // The software stamp is the first.
  alignas(cmsghdr) uint8_t control[CMSG_SPACE(kStamps * sizeof(timespec))];
  iovec data = {buffer.data(), buffer.size()};
  msghdr message = {.msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
  const ssize_t size = recvmsg(fd(), &message, MSG_DONTWAIT);
  if (size <= 0) return {.ended = size == 0 || errno != EAGAIN};
  const cmsghdr* stamp = CMSG_FIRSTHDR(&message);
  return {buffer.first(size), WallTime(stamp != nullptr ? to_nanos(load<timespec>(CMSG_DATA(stamp))) : 0)};
}

WallTime StampedSocket::arrival(WallTime stamp) {
  tcp_info info = {};
  socklen_t size = sizeof info;
  getsockopt(fd(), IPPROTO_TCP, TCP_INFO, &info, &size);
  return check_.trusted(stamp, info.tcpi_data_segs_in, WallTime(read_kernel_clock(CLOCK_REALTIME)));
}

}  // namespace shardclock::http
