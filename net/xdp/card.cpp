#include "net/xdp/card.h"

#include <linux/ethtool.h>
#include <linux/genetlink.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>

#include "net/xdp/netlink.h"

namespace shardclock::xdp {
namespace {

std::optional<Card::XdpFeatures> read_xdp_features(int index) try {
  // From <linux/netdev.h>, which is newer than Debian 12.
  constexpr uint8_t kGetDevice = 1;
  constexpr uint16_t kIndexAttribute = 1, kFeaturesAttribute = 3;
  constexpr uint64_t kBasic = 1, kTransmits = 4, kReceivesFragments = 32;

  const Netlink netlink(NETLINK_GENERIC);
  const auto families =
      netlink.ask(GENL_ID_CTRL, 0, genlmsghdr{CTRL_CMD_GETFAMILY, 1}, CTRL_ATTR_FAMILY_NAME, "netdev");
  const auto family = NetlinkValue(families.at(0)).after<genlmsghdr>()[CTRL_ATTR_FAMILY_ID].as<uint16_t>();
  const auto devices = netlink.ask(family, 0, genlmsghdr{kGetDevice, 1}, kIndexAttribute, index);
  const auto bits = NetlinkValue(devices.at(0)).after<genlmsghdr>()[kFeaturesAttribute].as<uint64_t>();
  return Card::XdpFeatures{.native = (bits & kBasic) != 0,
                           .jumbo_frames = (bits & kReceivesFragments) != 0,
                           .transmits = (bits & kTransmits) != 0};
} catch (const SystemError& error) {
  if (error.code() != ENOENT) throw;
  return std::nullopt;
}

}  // namespace

Card read_card(const std::string& name, int index) {
  const Descriptor control(checked(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), "cannot open a socket"));
  ifreq request{};
  name.copy(request.ifr_name, IFNAMSIZ - 1);
  const auto ethtool = [&](auto question) {
    request.ifr_data = reinterpret_cast<char*>(&question);
    ioctl(control.get(), SIOCETHTOOL, &request);
    return question;
  };
  const ethtool_drvinfo driver = ethtool(ethtool_drvinfo{.cmd = ETHTOOL_GDRVINFO});
  const uint32_t flags = ethtool(ethtool_value{.cmd = ETHTOOL_GFLAGS}).data;
  const ethtool_channels queues = ethtool(ethtool_channels{.cmd = ETHTOOL_GCHANNELS});
  return {.name = name,
          .driver = driver.driver,
          .mtu = ioctl(control.get(), SIOCGIFMTU, &request) == 0 ? static_cast<uint32_t>(request.ifr_mtu) : 0,
          .lro = (flags & ETH_FLAG_LRO) != 0,
          .strips_tags = (flags & ETH_FLAG_RXVLAN) != 0,
          .combined = {queues.combined_count, queues.max_combined},
          .receive = {queues.rx_count, queues.max_rx},
          .transmit = {queues.tx_count, queues.max_tx},
          .xdp = read_xdp_features(index)};
}

std::vector<Card> read_cards(const HostNetwork& host, int index) {
  std::vector<Card> cards;
  for (const int card : host.devices.at(index).is_bond() ? host.beneath(index) : std::vector{index}) {
    cards.push_back(read_card(host.devices.at(card).name, card));
  }
  return cards;
}

}  // namespace shardclock::xdp
