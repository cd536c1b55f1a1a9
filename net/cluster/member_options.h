// Turns the operator's settings into those of a Member on this host.
#pragma once

#include "engine/cluster/member.h"
#include "net/cluster/settings.h"
#include "net/socket/address.h"

namespace shardclock::cluster {

// The members last known, a line each, so that a host can find its cluster while etcd is down.
inline constexpr const char* kMembersName = "members";

// Throws std::invalid_argument, with the cause and the remedy.
MemberOptions member_options(const ClusterSettings& settings, const OwnedDirectory& state_dir,
                             const Address& listening);

}  // namespace shardclock::cluster
