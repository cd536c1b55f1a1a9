#include "engine/replication/consensus.h"

#include <set>

namespace shardclock::cluster {
namespace {

using Change = MemberEntry::Change;

constexpr Nanos kReviewPeriod = 250 * kMillisecond;

// Passes every member that has reported.
bool in_touch(const Report& /*report*/) { return true; }

// Adds the names that there is room for.
void add_members(std::vector<MemberEntry>& members, const auto& voters, Change change) {
  constexpr size_t kEntryOverhead = 11;  // As encoded: the length of the name, the id and the change.
  std::set<std::string> listed;
  size_t bytes = 0;
  for (const MemberEntry& member : members) {
    listed.insert(member.name);
    bytes += member.name.size() + kEntryOverhead;
  }
  for (const auto& [name, report] : voters) {
    if (listed.contains(name) || listed.contains(report->name)) continue;
    bytes += name.size() + kEntryOverhead;
    if (bytes <= SharedState::kMaxMemberBytes) members.push_back({report->name, report->member, change});
  }
}

}  // namespace

bool Consensus::is_due(HostTime now) const { return !committed_ || std::abs(now - reviewed_at_) >= kReviewPeriod; }

void Consensus::find_voters(const Report& own, const Contacts& contacts) {
  std::vector<const Report*> reports{&own};
  for (const Contact* contact : contacts.all()) {
    const Report& report = contact->report;
    // A --follow host beside an elected root may not find the next one, so it has no vote.
    if (report.timeline == own.timeline && report.rank == own.rank && report.elected == own.elected) {
      reports.push_back(&report);
    }
  }
  voters_.clear();
  for (const Report* report : reports) voters_.emplace(report->name, report);
  // One that has a new name votes under its old one, until the list has been changed.
  const std::vector<MemberEntry>& members = replica_.state().members;
  for (const MemberEntry& member : members) {
    if (voters_.contains(member.name)) continue;
    const auto renamed = std::ranges::find(reports, member.id, &Report::member);
    if (renamed == reports.end() || std::ranges::count(members, (*renamed)->name, &MemberEntry::name) > 0) continue;
    if (voters_.erase((*renamed)->name) > 0) voters_.emplace(member.name, *renamed);
  }
}

void Consensus::turn(const Report& own, const Contacts& contacts, HostTime now) {
  find_voters(own, contacts);
  if (heard_at_.empty() || now < since_) since_ = now;
  const Version version = replica_.state().version;
  const auto outbids = [&](const auto& voter) { return voter.second->ballot > own_ballot_; };
  const bool overtaken = prepared_ ? version.ballot != own_ballot_ : version.ballot > own_ballot_;
  if (own_ballot_ == 0 || overtaken || std::ranges::any_of(voters_, outbids)) choose_ballot(own.rank.root);
  if (version.number == 0) return;

  const auto has_promised = [&](const Report& report) {
    return report.stored_ballot == own_ballot_ && report.version <= version;
  };
  if (!prepared_ && majority_passes(has_promised)) {
    prepared_ = true;
    // What it inherited may be on a minority's disks. Under its own ballot, that gets committed too.
    return edit(replica_.state());
  }
  const auto has_stored = [&](const Report& report) {
    return report.ballot == own_ballot_ && report.stored_version == version;
  };
  committed_ = prepared_ && (committed_ || majority_passes(has_stored));
}

// The host's id in the low half keeps two roots' ballots apart.
void Consensus::choose_ballot(uint32_t host) {
  uint64_t highest = std::max(ballot_, replica_.state().version.ballot);
  for (const auto& [name, report] : voters_) highest = std::max(highest, report->ballot);
  ballot_ = own_ballot_ = ((highest >> 32) + 1) << 32 | host;
  prepared_ = committed_ = false;
}

void Consensus::edit(SharedState next) {
  next.version = {!next.commands.empty(), next.version.origin, own_ballot_, next.version.number + 1};
  replica_.replace(std::move(next));
  committed_ = false;
}

bool Consensus::passes(const std::string& name, const Test& test) const {
  const auto voter = voters_.find(name);
  return voter != voters_.end() && test(*voter->second);
}

bool Consensus::majority_passes(const Test& test) const {
  // Each is those that pass, less those that do not.
  int before = 0, after = 0;
  for (const MemberEntry& member : replica_.state().members) {
    const int vote = passes(member.name, test) ? 1 : -1;
    if (member.change != Change::joining) before += vote;
    if (member.change != Change::leaving) after += vote;
  }
  return before > 0 && after > 0;
}

bool Consensus::has_majority() const { return majority_passes(in_touch); }

std::vector<std::string> Consensus::members_failing(const Test& test) const {
  std::vector<std::string> names;
  for (const MemberEntry& member : replica_.state().members) {
    if (!passes(member.name, test)) names.push_back(member.name);
  }
  return names;
}

std::vector<std::string> Consensus::members_out_of_touch() const { return members_failing(in_touch); }

void Consensus::review_members(HostTime now) {
  if (std::abs(now - reviewed_at_) < kReviewPeriod) return;
  reviewed_at_ = now;
  std::erase_if(heard_at_, [&](const auto& heard) { return now - heard.second > kForgetAfter; });
  for (const auto& [name, report] : voters_) heard_at_[name] = now;
  if (!can_edit()) return;

  std::vector<MemberEntry> members = replica_.state().members;
  const auto is_changing = [](const MemberEntry& member) { return member.change != Change::none; };
  if (std::ranges::any_of(members, is_changing)) {
    std::erase_if(members, [](const MemberEntry& member) { return member.change == Change::leaving; });
    for (MemberEntry& member : members) member.change = Change::none;
  } else {
    for (MemberEntry& member : members) {
      if (now - since_ > kForgetAfter && !heard_at_.contains(member.name)) member.change = Change::leaving;
      if (const auto voter = voters_.find(member.name); voter != voters_.end()) {
        member = {voter->second->name, voter->second->member};
      }
    }
    add_members(members, voters_, Change::joining);
    if (members == replica_.state().members) return;
  }
  SharedState next = replica_.state();
  next.members = std::move(members);
  edit(std::move(next));
}

void Consensus::reset_members() {
  SharedState next = replica_.state();
  next.members.clear();
  add_members(next.members, voters_, Change::none);
  prepared_ = true;
  edit(std::move(next));
}

}  // namespace shardclock::cluster
