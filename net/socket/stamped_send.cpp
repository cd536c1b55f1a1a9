#include "net/socket/stamped_send.h"

#include <linux/errqueue.h>
#include <linux/net_tstamp.h>
#include <netinet/in.h>

#include <string_view>

#include "engine/wire/bytes.h"

namespace shardclock {
namespace {

// Takes entries from the error queue up to that of the packet that ends in `payload`, or all of them.
WallTime take_stamp_of(int socket, std::string_view payload) {
  constexpr size_t kLargestFrame = 512;  // Of those that ask for a stamp, with the headers of any tunnels.
  constexpr size_t kErrorSize = sizeof(sock_extended_err) + sizeof(sockaddr_in6);
  char frame[kLargestFrame];
  alignas(cmsghdr)
      uint8_t control[CMSG_SPACE(sizeof(scm_timestamping)) + CMSG_SPACE(kErrorSize) + CMSG_SPACE(sizeof(in6_pktinfo))];
  iovec data{frame, sizeof frame};
  for (;;) {
    msghdr message{.msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
    const ssize_t size = recvmsg(socket, &message, MSG_ERRQUEUE | MSG_DONTWAIT);
    if (size < 0) return {};
    if (payload.empty() || !std::string_view(frame, size).ends_with(payload)) continue;
    const cmsghdr* header = CMSG_FIRSTHDR(&message);
    const bool has_stamp = header != nullptr && header->cmsg_type == SCM_TIMESTAMPING;
    return has_stamp ? WallTime(to_nanos(load<timespec>(CMSG_DATA(header)))) : WallTime();
  }
}

}  // namespace

std::optional<WallTime> send_with_stamp(int socket, msghdr message) {
  constexpr uint32_t kAsk = SOF_TIMESTAMPING_TX_SOFTWARE;
  alignas(cmsghdr) uint8_t control[CMSG_SPACE(sizeof kAsk) + CMSG_SPACE(sizeof(in6_pktinfo))] = {};
  store(control, cmsghdr{CMSG_LEN(sizeof kAsk), SOL_SOCKET, SO_TIMESTAMPING});
  store(control + CMSG_LEN(0), kAsk);
  std::copy_n(static_cast<uint8_t*>(message.msg_control), message.msg_controllen, control + CMSG_SPACE(sizeof kAsk));
  message.msg_control = control;
  message.msg_controllen += CMSG_SPACE(sizeof kAsk);
  if (sendmsg(socket, &message, MSG_DONTWAIT) < 0) return std::nullopt;
  return take_stamp_of(socket, {static_cast<char*>(message.msg_iov->iov_base), message.msg_iov->iov_len});
}

void empty_error_queue(int socket) { take_stamp_of(socket, {}); }

}  // namespace shardclock
