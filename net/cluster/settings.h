#pragma once

#include <string>
#include <vector>

#include "engine/os/directories.h"
#include "engine/time/time.h"

namespace shardclock {

// With neither `follow` nor `etcd`, the server is a lone root.
struct ClusterSettings {
  std::vector<std::string> follow;  // HOST:PORT
  std::vector<std::string> etcd;    // URLs
  std::string etcd_prefix = "/shardclock";
  Path etcd_ca_file;
  Path etcd_cert_file;
  Path etcd_key_file;
  std::string advertise;  // HOST:PORT at which other members reach this one.
  Nanos max_step = kHour;
};

}  // namespace shardclock
