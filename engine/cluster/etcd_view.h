// What a member reads from etcd in a round, and what it proposes to write. docs/operating/cluster.md lists the keys.
#pragma once

#include "engine/cluster/root.h"

namespace shardclock::cluster {

// How many other members a host reads and polls, besides the root. It is fixed so that load grows with the cluster's
// size, and not with its square.
inline constexpr size_t kPeers = 3;
// The life that a member asks for its lease, and so for its listing and its seat.
inline constexpr Nanos kLease = 3 * kSecond;

struct Peer {
  uint32_t id = 0;
  std::string address;
};

enum class Listing : uint8_t { none, unsynced, synced };

// What `shardclock init`, and then each root, says beside the record.
struct ClusterFacts {
  uint64_t timeline = 0;
  uint32_t root = 0;
  std::vector<uint64_t> keys;  // Fingerprints.
  uint32_t audience = 0;       // How many members hear the root.
  bool staging = false;
  bool has_shared_state = false;
  std::optional<DatedOffset> account;

  bool operator==(const ClusterFacts&) const = default;
};

struct View {
  std::optional<Record> record;
  std::optional<ClusterFacts> facts;
  std::optional<Peer> root;
  bool seated = false;  // The seat is on this daemon's lease.
  // The first kPeers + 1 of each listing, if they were asked for.
  std::optional<std::vector<Peer>> synced;
  std::vector<Peer> unsynced;
  Listing listing = Listing::none;  // This daemon's own.
  int64_t record_revision = 0;
  int64_t root_revision = 0;
  Nanos lease = kLease;  // As granted.
  bool full = false;
  std::string damage;    // What is wrong with a value,
  bool blocked = false;  // whether that is the record or the seat,
  bool newer = false;    // and whether it is only from a later release.
};

struct Proposal {
  enum class Seat : uint8_t { leave, take, release };

  bool resign = false;  // At once, whatever becomes of the rest.
  Listing listing = Listing::none;
  std::optional<Record> record;
  std::optional<ClusterFacts> facts;
  Seat seat = Seat::leave;
  std::optional<Term> term;  // What it has won, if the transaction holds.

  bool writes() const { return record || facts || seat != Seat::leave; }
};

}  // namespace shardclock::cluster
