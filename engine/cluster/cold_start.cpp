// Where a new root's time starts: from its own clock if that has run on, and otherwise from the records.
#include "engine/cluster/root.h"

namespace shardclock::cluster {
namespace {

// Members report four times a second, so those that are up have been heard by then.
constexpr Nanos kGathering = kSecond;
// A host that has been up this long has had its wait for NTP, even if another root had the seat meanwhile.
constexpr Nanos kLongestUnsynced = 15 * kSecond;

}  // namespace

void Root::start(const ClockSample& now, const Members& members, const SharedState& shared) {
  const bool all_heard = members.size() + 1 >= shared.members.size();
  if (term_.resumed && !all_heard && std::abs(now.host - since_) < kGathering) return;
  const std::optional<ShardTime> own = keeper_.continuation(now.host);
  const std::optional<ShardTime> time =
      term_.resumed ? cold_start_time(now, members, shared) : own.value_or(ShardTime(0));
  if (!time) return;

  // Whoever is still where this host was may follow it here.
  const ShardTime before = keeper_.reference() ? this->time(now.host)
                           : term_.resumed     ? own.value_or(keeper_.high_water(now.host))
                                               : *time;
  // Nor has it taken the steps that only others had heard of, until it publishes the new time.
  const Nanos taken = notice_.announced;
  notice_.announced = std::max(taken, announced_to_members_);
  if (*time - before > Keeper::kStepThreshold) notice_.announce(*time - before, *time);
  unpublished_ = notice_.announced - taken;
  if (!notice_.downtime.open) {
    DowntimeAccount account = notice_.downtime;
    account.review(offset_at(*time), downtime_);
    set_account(account, *time);
  }
  keeper_.lead(*time, term_.facts, now);
  cold_started_at_ = now.host;
  started_ = true;
}

std::optional<ShardTime> Root::cold_start_time(const ClockSample& now, const Members& members,
                                               const SharedState& shared) {
  const Record& record = *term_.resumed;
  take_newest_account(members);
  ShardTime time = std::max(record.mark + 1, keeper_.high_water(now.host));
  const Nanos lead = lead_of_members(now, time, members);
  time += lead;

  DowntimeAccount account{notice_.downtime.settled, true};
  const UtcOffset offset = offset_for(account, time);
  // A fork that has never been served has not been down, however long ago it was made.
  if (shared.ancestry.forks[0].id != 0 && shared.ancestry.forks[0].ns == record.mark.ns) account.settle(offset);
  const Contact* ran_on = member_that_ran_on(members, now.host);
  Nanos gap = 0;
  if (ran_on != nullptr) {
    const DowntimeAccount& theirs = ran_on->report.notice.downtime;
    if (ran_on->time(now.host) - time <= kAgreement) account = theirs;
  } else if (!keeper_.has_served()) {
    const bool may_wait =
        std::abs(now.host - since_) < kConfirmationWait && now.host - term_.daemon_started < kLongestUnsynced;
    if (may_wait && account.awaits_confirmation(offset, downtime_)) return std::nullopt;
    gap = account.at_cold_start(offset, record.utc_offset(), downtime_);
    if (!in_time_range(gap) || !has_headroom(time.ns + gap)) gap = 0;
    notice_.add({time, time + gap});
  }
  if (downtime_.policy == Downtime::skip && account.open) account.settle(offset);
  single_witness_limit_ -= std::min(lead, single_witness_limit_);
  counted_ += gap;
  set_account(account, time + gap);
  return time + gap;
}

// This host may have been down while an earlier outage was skipped, or may never have had the account.
void Root::take_newest_account(const Members& members) {
  const auto before = account_age_;
  UtcOffset settled = notice_.downtime.settled;
  for (const Contact* member : members) {
    const Report& report = member->report;
    const std::pair age{report.notice.as_of, report.time};
    if (report.served_root == term_.facts.root || report.served_root == 0 || age <= account_age_) continue;
    if (report.notice.as_of != account_age_.first || !report.unbroken) {
      account_age_ = {age.first, std::max(age.second, account_age_.second)};
      settled = report.notice.downtime.settled;
    }
    if (started_) continue;
    announced_to_members_ = std::max(announced_to_members_, report.notice.announced);
    notice_.advanced = notice_.advanced || report.notice.advanced;
    for (const Outage& outage : report.notice.outages) notice_.add(outage);
  }
  if (started_ && account_age_ == before) return;

  // A record in etcd from release 0.1.0 has no account, and may be newer than any at hand. If UTC stood elsewhere by
  // then, the account proves nothing.
  const Record& record = *term_.resumed;
  const bool outdated = record.written > account_age_.second + Record::kLead || account_age_.second < ShardTime(0);
  if (outdated && std::abs(record.utc_offset() - settled.ns) > kAgreement) settled = {record.utc_offset(), false};
  notice_.downtime.settled = settled;
}

// The furthest of those whose clocks have run since before this root resumed.
const Contact* Root::member_that_ran_on(const Members& members, HostTime now) const {
  const Contact* furthest = nullptr;
  for (const Contact* member : members) {
    const Report& report = member->report;
    if (!term_.resumed || !report.unbroken || report.served_root == term_.facts.root) continue;
    // One that is behind the record has missed time itself.
    if (member->time(now) < term_.resumed->written - kAgreement) continue;
    if (furthest == nullptr || member->time(now) > furthest->time(now)) furthest = member;
  }
  return furthest;
}

}  // namespace shardclock::cluster
