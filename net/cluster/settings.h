#pragma once

#include "engine/timeline/downtime.h"
#include "engine/timeline/keeper_options.h"
#include "net/etcd/client.h"

namespace shardclock {

// How a host keeps its timeline.
struct ClusterSettings {
  KeeperOptions keeper;  // The daemon fills in the host's id, and whether it is alone.
  DowntimeOptions downtime;
  bool staging = false;

  std::vector<std::string> follow;  // HOST:PORT
  etcd::Settings etcd;
  std::string etcd_prefix = "/shardclock";
  std::string advertise;  // HOST:PORT at which other members reach this one.

  bool elected() const { return !etcd.urls.empty(); }
  bool alone() const { return follow.empty() && !elected(); }
};

}  // namespace shardclock
