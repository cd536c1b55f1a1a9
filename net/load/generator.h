// Open-loop load over UDP sockets: requests leave on a fixed schedule, whatever has been answered, so a slow server
// cannot slow the load down, and a stall shows in every request that it delayed.
#pragma once

#include <functional>

#include "net/load/ledger.h"
#include "net/socket/address.h"

namespace shardclock {

struct LoadPlan {
  static constexpr int64_t kMaxRate = 2'000'000, kMaxClients = 100'000'000;
  static constexpr Nanos kMaxDuration = kDay;
  // Up to this rate a core can send every request as a packet of its own, as real clients do, and so it does.
  static constexpr int64_t kMaxRateWithoutOffload = 100'000;

  Address server;
  Crowd crowd;
  int64_t rate = 1000;  // Requests a second, from all clients together.
  Nanos duration = 10 * kSecond;
  Nanos timeout = kSecond;
  bool no_offload = false;

  // How many requests the schedule holds in its first `elapsed`.
  uint64_t due_within(Nanos elapsed) const;
  // Whether requests that are due together leave as one packet, for the kernel or the card to segment.
  bool offloads() const { return !no_offload && rate > kMaxRateWithoutOffload; }
  // How many requests in a row may leave from one port.
  uint64_t run() const;
};

struct LoadReport {
  LoadTally tally;
  Nanos elapsed = 0;          // Spent sending.
  uint64_t unsent = 0;        // Due, but this host could not keep up.
  uint64_t dropped_here = 0;  // Lost because this host's own buffers or queues were full.
  int network_error = 0;      // The last that the kernel reported, such as ECONNREFUSED.
};

// Called ten times a second. Returning false ends the sending.
using LoadObserver = std::function<bool(const LoadTally&, Nanos elapsed)>;

LoadReport run_load(const LoadPlan& plan, const LoadObserver& observe);

}  // namespace shardclock
