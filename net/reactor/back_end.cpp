#include "net/reactor/back_end.h"

#include <algorithm>
#include <optional>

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

}  // namespace shardclock
