#include "net/reactor/back_end.h"

#include "net/socket/stamped_send.h"

namespace shardclock {

// A lone reply takes the same system call as a stamped one, so that the stamps tell how long it takes.
void BackEnd::send(const Listener& listener, std::span<mmsghdr> replies) {
  if (replies.size() != 1) return send_batch(listener, replies);
  replies[0].msg_len = std::max<ssize_t>(sendmsg(listener.socket.get(), &replies[0].msg_hdr, MSG_DONTWAIT), 0);
}

WallTime BackEnd::send_stamped(const Listener& listener, mmsghdr& reply) {
  const std::optional<WallTime> left = send_with_stamp(listener.socket.get(), reply.msg_hdr);
  reply.msg_len = left ? reply.msg_hdr.msg_iov->iov_len : 0;
  return left.value_or(WallTime());
}

void BackEnd::warm_up(const Listener& listener, const msghdr& reply) {
  // The kernel's MSG_PROBE, which glibc does not name: it finds the route, and stops before it makes a packet.
  constexpr int kProbe = 0x10;
  // For IPv6, some kernels then leak a reference to the route.
  if (listener.address.is_v6()) return;
  msghdr empty = reply;
  empty.msg_iovlen = 0;
  sendmsg(listener.socket.get(), &empty, kProbe | MSG_DONTWAIT);
}

}  // namespace shardclock
