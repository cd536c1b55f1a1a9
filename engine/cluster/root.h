// What a host decides as the root, alone or elected: where time starts, what UTC is, and when to step forward.
#pragma once

#include "engine/cluster/evidence.h"
#include "engine/replication/contacts.h"
#include "engine/timeline/keeper.h"

namespace shardclock::cluster {

// The settled reading of a downtime account, and when a root last changed the account.
struct DatedOffset {
  ShardTime as_of;
  UtcOffset offset;

  bool operator==(const DatedOffset&) const = default;
};

// A term of office. A root that serves alone has term 0.
struct Term {
  ClockFacts facts;  // The timeline, its tick rate, the term and this host's id.
  // In a cold start, which is one with no clock to continue: the record that reaches furthest.
  std::optional<Record> resumed;
  std::optional<DatedOffset> account;  // etcd's.
  bool is_first = false;               // No root of this release is known to have served the timeline.
  HostTime daemon_started;
  MemberEntry self;  // This host among the members.
};

class Root {
 public:
  // How long it waits for a long gap to be confirmed, and for members that may contradict NTP.
  static constexpr Nanos kConfirmationWait = 10 * kSecond;

  // The keeper and the notice are the host's, and outlive this. One that leads already is a root that has restarted.
  Root(const Term& term, Keeper& keeper, Notice& notice, const DowntimeOptions& downtime, Nanos max_step, HostTime now);

  // Between the keeper's observe() and turn(). `may_advance`: the shared state is committed.
  void turn(const ClockSample& now, const Contacts& contacts, const SharedState& shared, bool may_advance);

  // On an operator's word. Each returns the debt, and needs settled().
  Nanos count_downtime(HostTime now);
  Nanos skip_downtime(HostTime now);
  // The shared state has an advance that this root has just made.
  void expect_advance() { advance_expected_ = true; }

  const Term& term() const { return term_; }
  Rank rank() const { return rank_of(term_.facts); }
  bool started() const { return started_; }
  // It serves, and no step is on its way.
  bool settled() const { return started_ && !keeper_.changing() && unpublished_ == 0; }
  bool advance_pending(const SharedState& shared, HostTime now) const;
  ShardTime time(HostTime now) const { return keeper_.reference().at(now).time; }
  // The part of the notice's announced steps that is stored ahead of its step, and not to be told yet.
  Nanos unpublished() const { return keeper_.changing() ? unpublished_ : 0; }
  Nanos owed() const { return owed_; }
  Nanos counted() const { return counted_; }
  bool utc_confirmed() const { return utc_.confirmed && !wall_went_back_; }

 private:
  // What the members say at one turn. Those of another timeline are left out.
  using Members = std::vector<const Contact*>;

  void judge_wall(const ClockSample& now, const Members& members, const SharedState& shared);
  UtcOffset offset_at(ShardTime time) const;
  UtcOffset offset_for(const DowntimeAccount& account, ShardTime time);
  Nanos lead_of_members(const ClockSample& now, ShardTime time, const Members& members) const;
  void keep_downtime(HostTime now, const Members& members);
  void step(Nanos size, HostTime now);
  void count(Nanos debt, HostTime now);
  void set_account(const DowntimeAccount& account, ShardTime time);

  // In cold_start.cpp.
  void start(const ClockSample& now, const Members& members, const SharedState& shared);
  std::optional<ShardTime> cold_start_time(const ClockSample& now, const Members& members, const SharedState& shared);
  void take_newest_account(const Members& members);
  const Contact* member_that_ran_on(const Members& members, HostTime now) const;

  Term term_;
  Keeper& keeper_;
  Notice& notice_;
  DowntimeOptions downtime_;
  Nanos max_step_;
  HostTime since_;
  bool started_;

  Utc utc_;
  bool wall_went_back_ = false;
  Advance advance_;
  bool advance_expected_ = false;
  Nanos unpublished_ = 0;
  Nanos announced_to_members_ = 0;  // The most that any had heard of before this term began.
  Nanos owed_ = 0;
  Nanos counted_ = 0;

  // The root's own wall clock less shard time, 15 to 30 s ago and since. It shows time that the host has missed.
  std::optional<Nanos> earlier_offset_, later_offset_;
  HostTime offset_noted_at_ = kNever;

  HostTime cold_started_at_ = kNever;
  Nanos single_witness_limit_;
  // How new the account that it resumed with is: when it last changed, and how far its holder had served.
  std::pair<ShardTime, ShardTime> account_age_{ShardTime(-1), ShardTime(-1)};
};

}  // namespace shardclock::cluster
