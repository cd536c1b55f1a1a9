#include "engine/cluster/root.h"

namespace shardclock::cluster {
namespace {

// For this long after a cold start, members that boot later are still expected.
constexpr Nanos kColdWindow = 30 * kSecond;
// Longer than followers wait for a root that is behind.
constexpr Nanos kOffsetMemory = 15 * kSecond;
// An outage that is counted while the shard serves begins a little ahead, so that no named clock hears of it late.
constexpr Nanos kOutageLead = 500 * kMillisecond;

// A host that reboots quickly is in touch under two ids for a moment, and must not be two witnesses.
std::vector<const Contact*> newest_of_each_name(const Contacts& contacts) {
  std::vector<const Contact*> newest = contacts.all();
  std::sort(newest.begin(), newest.end(), [](const Contact* a, const Contact* b) {
    return std::tie(a->report.name, b->heard_at) < std::tie(b->report.name, a->heard_at);
  });
  const auto same_name = [](const Contact* a, const Contact* b) { return a->report.name == b->report.name; };
  newest.erase(std::unique(newest.begin(), newest.end(), same_name), newest.end());
  return newest;
}

}  // namespace

Root::Root(const Term& term, Keeper& keeper, Notice& notice, const DowntimeOptions& downtime, Nanos max_step,
           HostTime now)
    : term_(term),
      keeper_(keeper),
      notice_(notice),
      downtime_(downtime),
      max_step_(max_step),
      since_(now),
      started_(keeper.leading() && rank_of(keeper.reference().facts) == rank()),
      single_witness_limit_(max_step) {
  if (keeper.record()) account_age_ = {notice.as_of, keeper.record()->written};
  if (!term.account) return;
  if (!term.resumed) {
    if (notice.downtime.open && term.account->as_of > notice.as_of) notice.downtime.settled = term.account->offset;
    return;
  }
  if (term.account->as_of >= account_age_.first) notice.downtime.settled = term.account->offset;
  account_age_ = {std::max(term.account->as_of, account_age_.first), term.resumed->written};
}

void Root::turn(const ClockSample& now, const Contacts& contacts, const SharedState& shared, bool may_advance) {
  Members members = newest_of_each_name(contacts);
  std::erase_if(members, [&](const Contact* member) {
    return member->report.timeline != term_.facts.timeline && member->report.timeline != 0;
  });
  judge_wall(now, members, shared);
  std::erase_if(members, [](const Contact* member) { return member->report.timeline == 0; });
  if (!started_) return start(now, members, shared);
  if (keeper_.changing()) return;
  unpublished_ = 0;

  const ShardTime time = this->time(now.host);
  if (std::abs(now.host - offset_noted_at_) >= kOffsetMemory) {
    const Nanos offset = within_range(now.wall).ns - time.ns;
    earlier_offset_ = std::exchange(later_offset_, offset).value_or(offset);
    offset_noted_at_ = now.host;
  }
  if (may_advance && advance_pending(shared, now.host)) {
    advance_expected_ = false;
    notice_.advanced = true;
    step(std::max(advance_.size, advance_.to - time), now.host);
  } else if (const Nanos lead = lead_of_members(now, time, members); lead > 0) {
    single_witness_limit_ -= std::min(lead, single_witness_limit_);
    step(lead, now.host);
  } else {
    keep_downtime(now.host, members);
  }
}

bool Root::advance_pending(const SharedState& shared, HostTime now) const {
  return shared.advance.size > 0 && (advance_expected_ || time(now) < shared.advance.to);
}

void Root::judge_wall(const ClockSample& now, const Members& members, const SharedState& shared) {
  advance_ = shared.advance;
  const auto has_list = [](const Contact* member) { return member->report.version.number != 0; };
  const bool awaits_list = !shared.exists() && std::ranges::any_of(members, has_list);
  const auto votes = [&](const std::string& name, uint64_t id) {
    const auto is_it = [&](const MemberEntry& listed) { return listed.id == id || listed.name == name; };
    return shared.exists() ? std::ranges::any_of(shared.members, is_it) : !awaits_list;
  };
  WallReadings readings{.own = {within_range(now.wall), has_ntp(now.ntp), votes(term_.self.name, term_.self.id)},
                        .members = shared.members.size()};
  for (const Contact* member : members) {
    const Report& report = member->report;
    readings.others.push_back({member->wall(now.host), report.has_ntp, votes(report.name, report.member)});
  }
  const size_t heard = std::ranges::count(readings.others, true, &WallReading::votes) + (readings.own.votes ? 1 : 0);
  readings.more_may_come = (awaits_list || heard < readings.members) && now.host - since_ < kConfirmationWait;
  if (const Publication& last = keeper_.publication(); last.facts.state != State::unsynced) {
    // At the last turn, since the floor may have lost time after it.
    const ShardTime then = last.mapping.at(last.decay.heartbeat);
    readings.published = within_range(WallTime(then.ns + last.facts.utc_offset - advance_.shift_at(then)));
    readings.published = within_range(*readings.published + (now.host - last.decay.heartbeat));
  }
  utc_ = judge_utc(readings);
  keeper_.set_utc({.correction = utc_.wall - readings.own.wall + advance_.total - advance_.size,
                   .overruled = utc_.overruled,
                   .advance = advance_.size,
                   .advance_to = advance_.to});
}

UtcOffset Root::offset_at(ShardTime time) const {
  return {within_range(utc_.wall + advance_.shift_at(time)).ns - time.ns, utc_.confirmed};
}

// Hosts share faults, such as clocks with no battery or on local time. So after an outage, wall clocks that agree on a
// time before the last confirmed one prove nothing without NTP.
UtcOffset Root::offset_for(const DowntimeAccount& account, ShardTime time) {
  UtcOffset offset = offset_at(time);
  wall_went_back_ = account.open && account.settled.confirmed && !utc_.has_ntp &&
                    offset.ns < account.settled.ns - DowntimeAccount::kShortGap;
  offset.confirmed = utc_confirmed();
  return offset;
}

Nanos Root::lead_of_members(const ClockSample& now, ShardTime time, const Members& members) const {
  const bool just_resumed = term_.resumed && (!started_ || std::abs(now.host - cold_started_at_) < kColdWindow);
  Witnesses witnesses{.single_limit = single_witness_limit_};
  for (const Relayed& each : furthest_witnesses(members, time, now.host)) witnesses.leads.push_back(each.time - time);
  for (const Contact* member : members) {
    const Report& report = member->report;
    const Nanos lead = member->time(now.host) - time;
    // What a member has from this root, such as a mark, is no news.
    if (just_resumed && report.served_root != term_.facts.root) {
      witnesses.single_leads.push_back(report.unbroken ? lead : report.mark + 1 - time);
    }
  }
  if (witnesses.leads.empty() && witnesses.single_leads.empty()) return 0;

  const WallTime wall = within_range(now.wall);
  const Nanos offset = within_range(wall + advance_.shift_at(time)).ns - time.ns;
  if (earlier_offset_) witnesses.wall_leads.push_back(wall.ns - time.ns - *earlier_offset_);
  if (just_resumed) witnesses.wall_leads.push_back(offset - term_.resumed->utc_offset());
  if (notice_.downtime.open) witnesses.wall_leads.push_back(notice_.downtime.debt(offset));
  const Nanos lead = witnessed_lead(std::move(witnesses));
  return has_headroom(time.ns + lead) ? lead : 0;
}

void Root::keep_downtime(HostTime now, const Members& members) {
  const ShardTime time = this->time(now);
  if (notice_.downtime.open && term_.resumed) take_newest_account(members);
  DowntimeAccount account = notice_.downtime;
  // A member whose clock ran on overrides every wall reading: the shard was not down for longer than it says.
  const Contact* ran_on = account.open ? member_that_ran_on(members, now) : nullptr;
  Nanos most = INT64_MAX;
  if (ran_on != nullptr && !ran_on->report.notice.downtime.open) {
    most = ran_on->time(now) - time;
    if (most <= kAgreement) account = ran_on->report.notice.downtime;
  }
  const UtcOffset offset = offset_for(account, time);
  const Nanos debt = account.review(offset, downtime_);
  set_account(account, time);
  owed_ = debt == 0 && account.debt(offset.ns) > kAgreement ? account.debt(offset.ns) : 0;
  if (debt > 0) count(std::min(debt, most), now);
}

void Root::set_account(const DowntimeAccount& account, ShardTime time) {
  if (account == notice_.downtime) return;
  notice_.downtime = account;
  notice_.as_of = time;
}

// The announcement is stored first. A step that nobody had announced could leave followers behind for good.
void Root::step(Nanos size, HostTime now) {
  notice_.announce(size, time(now) + size);
  unpublished_ = size;
  keeper_.step_forward(size);
}

void Root::count(Nanos debt, HostTime now) {
  const ShardTime from = time(now) + kOutageLead;
  if (!in_time_range(debt) || !has_headroom(from.ns + debt)) return;
  notice_.add({from, from + debt});
  counted_ += debt;
  owed_ = 0;
  step(debt, now);
}

Nanos Root::count_downtime(HostTime now) {
  const Nanos debt = owed_, before = counted_;
  if (debt > 0) count(debt, now);
  if (debt > 0 && counted_ == before) {
    throw std::invalid_argument("that would take shard time past 60 years; correct the wall clock, or skip it");
  }
  return debt;
}

Nanos Root::skip_downtime(HostTime now) {
  if (owed_ > 0 || wall_went_back_) set_account({offset_at(time(now)), false}, time(now));
  return std::exchange(owed_, 0);
}

}  // namespace shardclock::cluster
