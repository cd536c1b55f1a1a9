// The root's side of the shared state: Paxos on one value, over the reports that members send anyway.
//
// The root chooses a ballot, and its followers store it as a promise. Once a majority has, and the root holds the
// newest version among them, it holds every edit that was ever acknowledged. It then makes one edit at a time, and each
// is committed when a majority that has promised nothing higher has it on disk. etcd plays no part, so this works under
// --follow too, and an emptied etcd loses nothing.
#pragma once

#include <functional>

#include "engine/replication/replica.h"

namespace shardclock::cluster {

class Consensus {
 public:
  // A member that has been silent this long is dropped, if a majority agrees.
  static constexpr Nanos kForgetAfter = 600 * kSecond;

  // `ballot` is the host's own promise, which it stores.
  Consensus(Replica& replica, uint64_t& ballot, HostTime now) : replica_(replica), ballot_(ballot), since_(now) {}

  // Whether a turn has anything to do, unless an edit is wanted.
  bool is_due(HostTime now) const;
  // `own` is the root's report. The other calls use what this one was given, within the same turn.
  void turn(const Report& own, const Contacts& contacts, HostTime now);

  bool committed() const { return committed_; }
  bool has_majority() const;
  bool can_edit() const { return committed_ && has_majority(); }
  void edit(SharedState next);

  // Whether a majority's reports pass the test, and the members whose do not.
  using Test = std::function<bool(const Report&)>;
  bool majority_passes(const Test& test) const;
  std::vector<std::string> members_failing(const Test& test) const;
  std::vector<std::string> members_out_of_touch() const;

  // Takes in new members and drops lost ones. It may make an edit.
  void review_members(HostTime now);
  // On an operator's word, the members are those in touch, majority or not.
  void reset_members();

 private:
  bool passes(const std::string& name, const Test& test) const;
  void find_voters(const Report& own, const Contacts& contacts);
  void choose_ballot(uint32_t host);

  Replica& replica_;
  uint64_t& ballot_;
  uint64_t own_ballot_ = 0;
  bool prepared_ = false;
  bool committed_ = false;
  // The root, and those in touch that follow it, each under the name by which it is listed.
  std::map<std::string, const Report*> voters_;
  std::map<std::string, HostTime> heard_at_;
  HostTime since_;
  HostTime reviewed_at_ = kNever;
};

}  // namespace shardclock::cluster
