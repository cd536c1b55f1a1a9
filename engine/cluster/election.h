// The rules of the election. etcd is the judge: every proposal is one transaction, which holds only if the timeline
// record and the root's seat are as they were read.
//
// Time never waits for it. A root that loses its lease stays the root until it learns of a higher one, and nobody
// stands while the root can be heard, so an etcd that stops, or comes back empty, changes nothing.
#pragma once

#include <string>
#include <vector>

#include "engine/timeline/helm.h"

namespace shardclock::cluster {

// How many synced members a host reads and polls, besides the root. It is fixed so that load grows with the cluster's
// size, and not with its square.
inline constexpr size_t kPeers = 3;
// The life of a member's lease, and so of its listing and its seat.
inline constexpr Nanos kLease = 3 * kSecond;

struct Peer {
  uint32_t id = 0;
  std::string address;
};

enum class Listing : uint8_t { none, unsynced, synced };

// What one read of etcd found.
struct View {
  std::optional<Record> record;
  std::optional<Peer> root;
  bool seated = false;                      // The seat is on this daemon's lease.
  std::optional<std::vector<Peer>> synced;  // The first kPeers + 1, if they were asked for.
  Listing listing = Listing::none;          // This daemon's own.
  int64_t record_revision = 0;
  int64_t root_revision = 0;
  std::string damage;    // What is wrong with a value,
  bool blocked = false;  // and whether that is the record or the seat.
};

struct Proposal {
  enum class Seat : uint8_t { leave, take, release };

  Listing listing = Listing::none;
  std::optional<Record> record;
  Seat seat = Seat::leave;
  Reference mandate;  // The line to lead by, if the transaction holds.

  bool writes() const { return record || seat != Seat::leave; }
};

// What the follower knows that bears on the election.
struct Hearing {
  Nanos silence = 0;
  bool any_time = false;
};

class Election {
 public:
  // The record in etcd is renewed when its mark is less than Record::kLead ahead. Each write is a revision that etcd
  // keeps until it is compacted, so they are rarer than those to the disk.
  static constexpr Nanos kMarkLead = 15 * kSecond;
  static constexpr Nanos kRound = 500 * kMillisecond, kCalmRound = kSecond;

  // `fresh_timeline` names the timeline if this host has to create it.
  Election(const HelmOptions& options, uint64_t fresh_timeline) : options_(options), fresh_timeline_(fresh_timeline) {}

  // May make the helm resign.
  Proposal consider(const View& view, const ClockSample& now, const Hearing& hearing, Helm& helm);
  void failed(std::string cause);

  EtcdState state() const { return state_; }
  const std::string& detail() const { return detail_; }

 private:
  bool usable(const View& view, const Helm& helm);
  void keep_office(const View& view, const ClockSample& now, const Helm& helm, Proposal& proposal) const;
  void seek_office(const View& view, const ClockSample& now, const Hearing& hearing, const Helm& helm,
                   Proposal& proposal);
  void stand(const View& view, const ClockSample& now, const Helm& helm, Proposal& proposal) const;
  ShardTime starting_time(const View& view, const ClockSample& now, const Helm& helm) const;

  HelmOptions options_;
  uint64_t fresh_timeline_;
  EtcdState state_ = EtcdState::connecting;
  std::string detail_;
  int open_rounds_ = 0;  // In a row, in which the seat was open.
  bool had_record_ = false;
};

}  // namespace shardclock::cluster
