#include "net/xdp/veth.h"

#include <linux/ethtool.h>
#include <linux/genetlink.h>
#include <linux/rtnetlink.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>

#include <cstring>
#include <optional>
#include <string_view>

#include "engine/os/descriptor.h"

namespace shardclock::xdp {
namespace {

// From <linux/netdev.h>, which is newer than Debian 12.
constexpr uint8_t kGetDevice = 1;
constexpr uint16_t kIndexAttribute = 1, kFeaturesAttribute = 3;
constexpr uint64_t kCanTransmit = 4;

// Sends a generic netlink command with one attribute, and returns the number that the answer has under `wanted`.
template <class Value>
std::optional<uint64_t> ask(int netlink, uint16_t family, uint8_t command, uint16_t attribute, const Value& value,
                            uint16_t wanted) {
  struct {
    nlmsghdr header;
    genlmsghdr generic;
    rtattr first;
    char rest[1024];
  } message{{NLMSG_LENGTH(GENL_HDRLEN + RTA_SPACE(sizeof value)), family, NLM_F_REQUEST},
            {command, 1},
            {RTA_LENGTH(sizeof value), attribute}};
  std::memcpy(message.rest, &value, sizeof value);
  checked(send(netlink, &message, message.header.nlmsg_len, 0), "cannot ask about XDP on the veth");
  ssize_t left = recv(netlink, &message, sizeof message, 0) - static_cast<ssize_t>(NLMSG_LENGTH(GENL_HDRLEN));
  if (message.header.nlmsg_type == NLMSG_ERROR) return std::nullopt;
  for (rtattr* found = &message.first; RTA_OK(found, left); found = RTA_NEXT(found, left)) {
    if (found->rta_type != wanted) continue;
    uint64_t number = 0;
    std::memcpy(&number, RTA_DATA(found), std::min(sizeof number, RTA_PAYLOAD(found)));
    return number;
  }
  return std::nullopt;
}

bool is_veth(int socket, int interface_index) {
  ethtool_drvinfo driver{.cmd = ETHTOOL_GDRVINFO};
  ifreq request{};
  if_indextoname(interface_index, request.ifr_name);
  request.ifr_data = reinterpret_cast<char*>(&driver);
  return ioctl(socket, SIOCETHTOOL, &request) == 0 && std::string_view(driver.driver) == "veth";
}

}  // namespace

VethPeer inspect_veth_peer(int interface_index) {
  const Descriptor netlink(checked(socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_GENERIC), "netlink"));
  if (!is_veth(netlink.get(), interface_index)) return VethPeer::none;
  const auto family =
      ask(netlink.get(), GENL_ID_CTRL, CTRL_CMD_GETFAMILY, CTRL_ATTR_FAMILY_NAME, "netdev", CTRL_ATTR_FAMILY_ID);
  if (!family) return VethPeer::unknown;
  const auto features = ask(netlink.get(), *family, kGetDevice, kIndexAttribute, interface_index, kFeaturesAttribute);
  if (!features) return VethPeer::unknown;
  return (*features & kCanTransmit) != 0 ? VethPeer::takes_replies : VethPeer::drops_replies;
}

}  // namespace shardclock::xdp
