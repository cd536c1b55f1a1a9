// `shardclock load` on a real interface, whose queue can fill.
#include <gmock/gmock.h>

#include "tests/net/xdp/kernel/network.h"

namespace shardclock::test {
namespace {

using LoadOnAVeth = NetworkTest;

TEST_F(LoadOnAVeth, WhatTheSendersQueueDropsIsNotBlamedOnTheServer) {
  serve({});
  on_client("tc qdisc add dev c0 root tbf rate 8kbit burst 3000 limit 300");
  for (const std::string server : {"10.0.0.1", "fd00::1"}) {
    on_client("ip neighbour replace " + server + " lladdr 02:00:00:00:00:01 dev c0");
    const std::string report = shardclock({"load", server, "--rate", "2000", "--duration", "500ms", "--json"}).out;
    EXPECT_THAT(report, testing::ContainsRegex("\"dropped_here\": *[1-9]")) << server;
  }
}

}  // namespace
}  // namespace shardclock::test
