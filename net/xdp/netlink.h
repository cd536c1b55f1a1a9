// Questions to the kernel over netlink, and the attributes of its answers.
#pragma once

#include <linux/netlink.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "engine/os/descriptor.h"

namespace shardclock::xdp {

// Part of an answer: a value, or a list of attributes. One that is absent is empty, and reads as zero.
class NetlinkValue {
 public:
  NetlinkValue() = default;
  explicit NetlinkValue(std::span<const uint8_t> bytes) : bytes_(bytes) {}

  explicit operator bool() const { return !bytes_.empty(); }
  template <class Value>
  Value as() const {
    Value value{};
    if (!bytes_.empty()) std::memcpy(&value, bytes_.data(), std::min(sizeof value, bytes_.size()));
    return value;
  }
  std::string text() const { return {bytes_.begin(), std::find(bytes_.begin(), bytes_.end(), 0)}; }

  // The attributes that follow a message's fixed header.
  template <class Header>
  NetlinkValue after() const {
    return NetlinkValue(bytes_.subspan(std::min<size_t>(NLMSG_ALIGN(sizeof(Header)), bytes_.size())));
  }
  std::vector<NetlinkValue> all(uint16_t type) const;
  // The first attribute of this type.
  NetlinkValue operator[](uint16_t type) const;

 private:
  std::span<const uint8_t> bytes_;
};

class Netlink {
 public:
  using Message = std::vector<uint8_t>;

  explicit Netlink(int protocol);

  // Sends `header` and one attribute, and returns the answer's messages. Throws SystemError if the kernel refuses.
  template <class Header, class Value>
  std::vector<Message> ask(uint16_t type, uint16_t flags, const Header& header, uint16_t attribute,
                           const Value& value) const {
    struct {
      nlmsghdr message;
      Header header;
      nlattr attribute;
      char value[NLA_ALIGN(sizeof(Value))];
    } request{{sizeof request, type, static_cast<uint16_t>(NLM_F_REQUEST | flags)},
              header,
              {NLA_HDRLEN + sizeof(Value), attribute}};
    std::memcpy(request.value, &value, sizeof(Value));
    return exchange(request.message);
  }

 private:
  std::vector<Message> exchange(const nlmsghdr& request) const;

  Descriptor socket_;
};

}  // namespace shardclock::xdp
