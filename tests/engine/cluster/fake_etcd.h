// As much of etcd as Registry uses: leases, revisions and one conditional transaction.
#pragma once

#include <map>

#include "engine/cluster/election.h"

namespace shardclock::test {

class FakeEtcd {
 public:
  bool up = true;
  std::optional<Record> record;
  uint64_t requests = 0;
  uint64_t keys_read = 0;

  cluster::View read(uint32_t host, int64_t& lease, bool with_members, Nanos now) {
    requests += leases_.contains(lease) ? 2 : 3;
    if (!leases_.contains(lease)) lease = ++last_lease_;
    leases_[lease] = now + cluster::kLease;
    cluster::View view{.record = record, .record_revision = record_revision_, .root_revision = seat_revision_};
    if (seat_) {
      view.root = seat_->peer;
      view.seated = seat_->lease == lease;
    }
    if (const auto own = members_.find(host); own != members_.end() && own->second.lease == lease) {
      view.listing = own->second.listing;
    }
    keys_read += 3;
    if (!with_members) return view;
    view.synced.emplace();
    // etcd counts the whole range, whatever the limit.
    keys_read += members_.size();
    for (const auto& [id, member] : members_) {
      if (member.listing == cluster::Listing::synced) view.synced->push_back(member.peer);
      if (view.synced->size() > cluster::kPeers) break;
    }
    return view;
  }

  void list(const cluster::Peer& peer, int64_t lease, cluster::Listing listing) {
    ++requests;
    if (leases_.contains(lease)) members_[peer.id] = {peer, lease, listing};
  }

  bool commit(const cluster::Peer& peer, int64_t lease, const cluster::View& view, const cluster::Proposal& proposal) {
    using Seat = cluster::Proposal::Seat;
    ++requests;
    if (view.record_revision != record_revision_ || view.root_revision != seat_revision_) return false;
    if (proposal.seat == Seat::take && !leases_.contains(lease)) return false;
    ++revision_;
    if (proposal.record) {
      record = decode_record(encode_record(*proposal.record));
      record_revision_ = revision_;
    }
    if (proposal.seat == Seat::release) vacate();
    if (proposal.seat == Seat::take) {
      seat_ = {peer, lease};
      seat_revision_ = revision_;
    }
    return true;
  }

  // While it is down no lease ends, and when it returns each starts afresh.
  void expire_leases(Nanos now) {
    for (auto& [id, end] : leases_) end = up ? end : now + cluster::kLease;
    if (std::erase_if(leases_, [&](const auto& lease) { return lease.second < now; }) == 0) return;
    std::erase_if(members_, [&](const auto& member) { return !leases_.contains(member.second.lease); });
    if (seat_ && !leases_.contains(seat_->lease)) vacate();
  }

  void empty() {
    record.reset();
    vacate();
    members_.clear();
    leases_.clear();
    revision_ = record_revision_ = 0;
  }

 private:
  struct Entry {
    cluster::Peer peer;
    int64_t lease = 0;
    cluster::Listing listing = cluster::Listing::none;
  };

  void vacate() {
    seat_.reset();
    seat_revision_ = 0;
  }

  std::optional<Entry> seat_;
  std::map<uint32_t, Entry> members_;
  std::map<int64_t, Nanos> leases_;
  int64_t last_lease_ = 0;
  int64_t revision_ = 0;
  int64_t record_revision_ = 0;
  int64_t seat_revision_ = 0;
};

}  // namespace shardclock::test
