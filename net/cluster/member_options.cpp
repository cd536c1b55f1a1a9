#include "net/cluster/member_options.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include <bit>
#include <functional>
#include <sstream>

#include "engine/os/random.h"
#include "engine/time/host_clock.h"

namespace shardclock::cluster {
namespace {

// No two daemons on one kernel share a state directory, and no two kernels a boot id. So the id survives a restart,
// but neither a copied directory nor a cloned machine repeats it. After a reboot the host is another clock anyway.
uint32_t host_id(const OwnedDirectory& state_dir) {
  struct stat directory {};
  checked(fstat(state_dir.fd(), &directory), "cannot examine the state directory");
  const auto boot = std::bit_cast<std::array<uint64_t, 4>>(read_boot_id());
  const uint64_t hash =
      siphash({boot[0], boot[1]}, boot[2], boot[3], uint64_t{directory.st_dev}, uint64_t{directory.st_ino});
  return std::max<uint32_t>(static_cast<uint32_t>(hash), 1);
}

// Nothing for a host name, which the keeper's resolver looks up without holding anything up.
std::optional<Address> numeric_address(const std::string& text) {
  const char* why = nullptr;
  const std::optional<HostPort> parts = split_host_port(text, native::kDefaultPort, &why);
  if (!parts) throw std::invalid_argument(fmt::format("{:?} is not an address: {}", text, why));
  return Address::from_ip(parts->host, parts->port);
}

// Under --etcd it is where the others reach this host. Otherwise it only has to differ from theirs.
std::string member_name(const ClusterSettings& settings, const Address& listening) {
  const std::optional<Address> address = settings.advertise.empty() ? listening : numeric_address(settings.advertise);
  const bool unreachable = address && (address->is_wildcard() || address->port() == 0);
  if (unreachable && settings.elected()) {
    throw std::invalid_argument(
        fmt::format("other members cannot reach this one at {}; give --advertise HOST:PORT", address->text()));
  }
  std::string name = settings.advertise.empty() ? listening.text() : settings.advertise;
  if (!settings.elected() && (unreachable || (address && address->source().loopback))) {
    utsname host{};
    uname(&host);
    name = std::string(host.nodename) + "/" + name;
  }
  std::ranges::replace_if(name, std::not_fn(is_name_character), '?');
  return name.substr(0, kMaxName);
}

// Two names for one server would give it two votes.
void check_upstreams(const std::vector<std::string>& names) {
  if (names.size() > kMaxUpstreams) {
    throw std::invalid_argument(fmt::format("--follow can name at most {} servers", kMaxUpstreams));
  }
  std::map<std::string, std::string> names_by_address;
  for (const std::string& name : names) {
    const std::optional<Address> address = numeric_address(name);
    const auto [first, fresh] = names_by_address.emplace(address ? address->text() : name, name);
    if (!fresh) throw std::invalid_argument(fmt::format("--follow {} and {} are one server", first->second, name));
  }
}

}  // namespace

MemberOptions member_options(const ClusterSettings& settings, const OwnedDirectory& state_dir,
                             const Address& listening) {
  check_upstreams(settings.follow);
  MemberOptions options{.keeper = settings.keeper,
                        .downtime = settings.downtime,
                        .elected = settings.elected(),
                        .staging = settings.staging,
                        .name = member_name(settings, listening),
                        .upstreams = settings.follow,
                        .seed = {random_word(), random_word()}};
  options.keeper.host = host_id(state_dir);
  options.keeper.alone = settings.alone();
  if (DirectoryDisk disk(state_dir); options.elected && disk.read(kRecordName)) {
    std::istringstream lines(disk.read(kMembersName).value_or(""));
    options.upstreams = {std::istream_iterator<std::string>(lines), {}};
  }
  return options;
}

}  // namespace shardclock::cluster
