#include "net/xdp/netlink.h"

#include <sys/socket.h>

namespace shardclock::xdp {

std::vector<NetlinkValue> NetlinkValue::all(uint16_t type) const {
  std::vector<NetlinkValue> found;
  for (size_t at = 0; at + NLA_HDRLEN <= bytes_.size();) {
    const auto header = NetlinkValue(bytes_.subspan(at)).as<nlattr>();
    if (header.nla_len < NLA_HDRLEN || at + header.nla_len > bytes_.size()) break;
    if ((header.nla_type & NLA_TYPE_MASK) == type) {
      found.emplace_back(bytes_.subspan(at + NLA_HDRLEN, header.nla_len - NLA_HDRLEN));
    }
    at += NLA_ALIGN(header.nla_len);
  }
  return found;
}

NetlinkValue NetlinkValue::operator[](uint16_t type) const {
  const std::vector<NetlinkValue> found = all(type);
  return found.empty() ? NetlinkValue() : found.front();
}

Netlink::Netlink(int protocol)
    : socket_(checked(socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, protocol), "--xdp cannot open a netlink socket")) {}

std::vector<Netlink::Message> Netlink::exchange(const nlmsghdr& request) const {
  constexpr const char* kFailure = "cannot ask the kernel about the host's network";
  // The kernel fills up to 32 KiB at a time, and a bridge port with thousands of VLANs takes a little more.
  constexpr size_t kRoom = 64 << 10;
  checked(send(socket_.get(), &request, request.nlmsg_len, 0), kFailure);
  std::vector<Message> messages;
  for (Message buffer(kRoom);;) {
    ssize_t left = checked(recv(socket_.get(), buffer.data(), buffer.size(), 0), kFailure);
    for (auto* next = reinterpret_cast<nlmsghdr*>(buffer.data()); NLMSG_OK(next, left); next = NLMSG_NEXT(next, left)) {
      const auto* body = static_cast<const uint8_t*>(NLMSG_DATA(next));
      Message message(body, body + NLMSG_PAYLOAD(next, 0));
      if (next->nlmsg_type == NLMSG_DONE || next->nlmsg_type == NLMSG_ERROR) {
        if (const int error = NetlinkValue(message).as<int>(); error < 0) throw_errno(-error, kFailure);
        return messages;
      }
      messages.push_back(std::move(message));
      if ((next->nlmsg_flags & NLM_F_MULTI) == 0) return messages;
    }
  }
}

}  // namespace shardclock::xdp
