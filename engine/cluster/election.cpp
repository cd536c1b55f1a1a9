#include "engine/cluster/election.h"

#include <fmt/format.h>

#include "engine/cluster/follower.h"
#include "engine/text/units.h"

namespace shardclock::cluster {
namespace {

using Seat = Proposal::Seat;

// A host that is not the obvious successor sees the seat open so many times before it stands, so that every other
// member has a round to list itself, to seed the record or to win. One that can go on with no jump waits less.
constexpr int kWarmRounds = 4, kColdRounds = 6;
// The obvious successor has heard the root this lately, so its bound is tight.
constexpr Nanos kLately = 10 * kSecond;
// A member that is listed as synced has this long to stand before one without the time does.
constexpr Nanos kWaitForSynced = 5 * kSecond;
// A host that nobody hears stands only when nobody better has for this long.
constexpr Nanos kWaitForBetter = 10 * kSecond;
// A root is challenged after this much silence: by then its lease would have ended, or it has said who hears it.
constexpr Nanos kWarmChallenge = 4 * kSecond, kColdChallenge = 6 * kSecond;

// What etcd keeps of a record: nothing that belongs to one host's boot.
Record shared_part(Record record) {
  record.boot = {};
  record.suspended = 0;
  record.mapping = {};
  record.reference = {};
  return record;
}

Record record_at(ShardTime time, const ClockFacts& facts, WallTime created) {
  return {.timeline = facts.timeline,
          .created = created,
          .tick_rate = facts.tick_rate,
          .root = facts.root,
          .term = facts.term,
          .mark = time + Election::kMarkLead,
          .written = time,
          .written_wall = within_range(WallTime(time.ns + facts.utc_offset))};
}

// Of etcd's record and the host's, the one that reaches further.
std::optional<Record> furthest(const View& view, const Keeper& keeper) {
  const std::optional<Record>& own = keeper.record();
  if (!own || (view.record && view.record->mark >= own->mark)) return view.record;
  Record record = shared_part(*own);
  if (view.record && view.record->term >= record.term) {
    record.term = view.record->term;
    record.root = view.record->root;
  }
  return record;
}

// Facts that another root wrote, such as before one of release 0.1.0, may be out of date.
const ClusterFacts* current_facts(const View& view) {
  const bool current = view.facts && view.record && view.facts->timeline == view.record->timeline &&
                       view.facts->root == view.record->root;
  return current ? &*view.facts : nullptr;
}

// Nobody could follow a root with a wrong key. A majority that shares a key makes it the right one, so that a cluster
// whose keys were all replaced at once can still elect.
bool has_wrong_key(const View& view, const Candidate& candidate) {
  const ClusterFacts* facts = current_facts(view);
  const std::optional<Record>& own = candidate.keeper.record();
  const bool etcd_is_newer = facts != nullptr && (!own || own->written <= view.record->mark);
  const std::vector<uint64_t>& right = etcd_is_newer ? facts->keys : candidate.proven_keys;
  return !candidate.heard_by_majority && !right.empty() &&
         std::ranges::find_first_of(right, candidate.keys) == right.end();
}

// There is one root for each term, so a higher term in etcd means that the others have moved on.
bool is_outranked(const View& view, const Root& root) { return view.record && rank_of(*view.record) > root.rank(); }

// A start, a term or a step is stored before it is published. A root that cannot store one holds everyone up, while
// one that only has to go on does no harm.
bool is_stuck(const Keeper& keeper, HostTime now) { return keeper.changing() && !keeper.disk_works(now); }

// A root has taken the timeline further while this host was cut off, so its own clock is no guide.
bool is_overtaken(const View& view, const Keeper& keeper, ShardTime own, HostTime now) {
  const Reference& reference = keeper.reference();
  const ShardTime latest = reference ? std::max(own, reference.at(now).latest) : own;
  const uint32_t term = reference ? reference.facts.term : keeper.highest_term();
  return view.record && view.record->term >= term && view.record->written > latest;
}

// Each write is a revision, so a large cluster's count is not corrected for every member that comes and goes.
bool roughly_equal(uint32_t a, uint32_t b) { return (std::max(a, b) - std::min(a, b)) * 8 <= std::min(a, b); }

}  // namespace

Proposal Election::consider(View view, const ClockSample& now, const Candidate& candidate) {
  const Keeper& keeper = candidate.keeper;
  // What `shardclock init` made yields to any timeline that has been served.
  const bool yields = view.record && view.record->never_served() && keeper.timeline() != 0;
  if (yields) view.record.reset();
  follows_init_ = yields;

  Proposal proposal;
  const bool in_order = usable(view, candidate);
  if (state_ != EtcdState::other_timeline) {
    const bool can_lead = keeper.serving() && keeper.disk_works(now.host) && state_ != EtcdState::wrong_key;
    proposal.listing = can_lead ? Listing::synced : Listing::unsynced;
  }
  if (candidate.root != nullptr) {
    proposal.resign = is_stuck(keeper, now.host) || state_ == EtcdState::wrong_key ||
                      (in_order && is_outranked(view, *candidate.root));
  }
  const bool in_office = candidate.root != nullptr && !proposal.resign;
  if (!in_order || in_office) {
    open_rounds_ = 0;
    open_since_.reset();
  }
  if (in_order && in_office) keep_office(view, now.host, candidate, proposal);
  if (in_order && candidate.root == nullptr) seek_office(view, now, candidate, proposal);
  if (!in_office && !proposal.term && view.root && view.root->id == host_) proposal.seat = Seat::release;
  // A full etcd takes no write, and a member needs none to follow the root.
  return view.full ? Proposal{.resign = proposal.resign, .listing = view.listing} : proposal;
}

void Election::failed(std::string cause, EtcdState state) {
  state_ = state;
  detail_ = std::move(cause);
  open_rounds_ = 0;
}

bool Election::usable(const View& view, const Candidate& candidate) {
  const auto refuse = [&](EtcdState state, std::string detail) {
    state_ = state;
    detail_ = std::move(detail);
    return false;
  };
  const uint64_t timeline = candidate.keeper.timeline();
  if (view.blocked) return refuse(view.newer ? EtcdState::newer : EtcdState::damaged, view.damage);
  if (!view.record && timeline == 0 && candidate.root == nullptr) return refuse(EtcdState::no_timeline, "");
  if (view.record) other_timeline_ = timeline != 0 && timeline != view.record->timeline ? view.record->timeline : 0;
  // A stray host must not be the one to seed an emptied etcd.
  const bool is_synced = candidate.keeper.publication().facts.state == State::synced;
  if (other_timeline_ != 0 && (view.record || !is_synced)) {
    return refuse(
        EtcdState::other_timeline,
        fmt::format("it {} {}, and this host has {}{}", view.record ? "has" : "had", format_timeline(other_timeline_),
                    format_timeline(timeline), view.record ? "" : "; restart this host if that one is given up"));
  }
  if (view.record && !view.record->never_served() && tick_rate_ && *tick_rate_ != view.record->tick_rate) {
    return refuse(EtcdState::refused,
                  fmt::format("it ticks at {} Hz; leave --tick-rate out", format_tick_rate(view.record->tick_rate)));
  }
  if (has_wrong_key(view, candidate)) {
    const bool unserved = view.record && view.record->never_served();
    return refuse(EtcdState::wrong_key, unserved ? "if `init` had the wrong key, delete the prefix and run it again"
                                                 : "a new key is accepted once a majority of members has it");
  }
  state_ = view.full ? EtcdState::full : view.damage.empty() ? EtcdState::ok : EtcdState::damaged;
  detail_ = view.damage;
  if (state_ == EtcdState::ok && view.lease > kLease) {
    detail_ = fmt::format("its shortest lease is {}, so a failover takes that long", format_duration(view.lease));
  }
  return true;
}

ClusterFacts Election::facts_to_publish(const View& view, uint64_t timeline, const Candidate& candidate) const {
  const ClusterFacts before = view.facts && view.facts->timeline == timeline ? *view.facts : ClusterFacts{};
  const bool same_audience = before.root == host_ && roughly_equal(before.audience, candidate.audience);
  const bool leads = candidate.root != nullptr && candidate.root->started();
  const bool own_is_newer =
      candidate.account && (leads || !before.account || candidate.account->as_of > before.account->as_of);
  return {.timeline = timeline,
          .root = host_,
          .keys = candidate.keys,
          .audience = same_audience ? before.audience : candidate.audience,
          .staging = candidate.has_shared_state ? candidate.staging : before.staging,
          .has_shared_state = before.has_shared_state || candidate.has_shared_state,
          .account = own_is_newer ? candidate.account : before.account};
}

void Election::keep_office(const View& view, HostTime now, const Candidate& candidate, Proposal& proposal) const {
  const Keeper& keeper = candidate.keeper;
  const Root& root = *candidate.root;
  const bool is_own = view.record && rank_of(*view.record) == root.rank();
  if (keeper.leading() && rank_of(keeper.reference().facts) == root.rank()) {
    const Record record = record_at(root.time(now), keeper.reference().facts, keeper.publication().created);
    const bool current =
        is_own && view.record->mark > record.written + Record::kLead && view.record->mark <= record.mark;
    if (!current) proposal.record = record;
  } else if (!is_own) {
    // etcd has lost the term before it began. The next election will be sound.
    proposal.resign = true;
    return;
  }
  const ClusterFacts facts = facts_to_publish(view, root.term().facts.timeline, candidate);
  if (view.facts != facts) proposal.facts = facts;
  if (!view.seated) proposal.seat = Seat::take;
}

void Election::seek_office(const View& view, const ClockSample& now, const Candidate& candidate, Proposal& proposal) {
  const Keeper& keeper = candidate.keeper;
  const Rank followed = rank_of(keeper.reference().facts);
  // An emptied etcd may have seated a root that this host knows to be superseded.
  const bool superseded = keeper.serving() && view.record && followed > rank_of(*view.record);
  const bool open = !view.root || view.root->id == host_ || superseded;
  if (std::exchange(had_record_, view.record.has_value()) && !view.record) open_rounds_ = 0;
  open_rounds_ = open ? std::min(open_rounds_ + 1, kColdRounds) : 0;
  open_since_ = open ? open_since_.value_or(now.host) : std::optional<HostTime>();

  // Seed an empty etcd. With nobody keeping time, raise its mark too, for whoever resumes the timeline.
  const bool nobody_keeps_time = !keeper.serving() && !candidate.hears_time;
  const std::optional<Record>& own = keeper.record();
  // A lone root's record goes in only when it stands, by when a cluster's members would have written theirs.
  const bool may_seed = own && (own->is_members() || follows_init_);
  if (open && own &&
      ((!view.record && may_seed) || (view.record && nobody_keeps_time && own->mark > view.record->mark))) {
    proposal.record = furthest(view, keeper);
    proposal.facts = facts_to_publish(view, own->timeline, candidate);
    // They are as current as they were, if the record still names the same root.
    const ClusterFacts* before = current_facts(view);
    if (before != nullptr && before->root == proposal.record->root) proposal.facts->root = before->root;
  }

  const bool handed_over = candidate.is_heir && keeper.serving() && view.record && followed == rank_of(*view.record);
  const bool challenges = may_challenge(view, now.host, candidate);
  if (!keeper.disk_works(now.host)) return;
  if (handed_over || (open ? may_take_open_seat(view, now.host, candidate) : challenges)) {
    stand(view, now, candidate, proposal);
  }
}

bool Election::may_take_open_seat(const View& view, HostTime now, const Candidate& candidate) const {
  const Keeper& keeper = candidate.keeper;
  const bool root_is_heard = candidate.silence <= Follower::kSourceTimeout;
  if (root_is_heard || !view.synced) return false;
  const auto is_other = [&](const Peer& peer) { return peer.id != host_; };
  const bool others_synced = std::ranges::any_of(*view.synced, is_other);
  const Nanos open_for = now - *open_since_;
  const bool nobody_hears_it =
      candidate.audience == 0 && (others_synced || std::ranges::any_of(view.unsynced, is_other));
  if (nobody_hears_it && open_for < kWaitForBetter) return false;

  const bool waited = open_rounds_ >= (keeper.continuation(now) ? kWarmRounds : kColdRounds);
  if (!keeper.serving()) return waited && (!(others_synced || candidate.hears_time) || open_for >= kWaitForSynced);
  const bool followed_last_root = !view.record || rank_of(keeper.reference().facts) >= rank_of(*view.record);
  return waited || (followed_last_root && candidate.silence < kLately);
}

// A root that is cut off from its members may still reach etcd. It loses the seat to one that more of them can hear.
bool Election::may_challenge(const View& view, HostTime now, const Candidate& candidate) {
  if (!view.root || candidate.hears_seat || candidate.silence <= Follower::kSourceTimeout) {
    unheard_.reset();
    return false;
  }
  if (!unheard_ || unheard_->first != view.root->id) unheard_ = {view.root->id, now};
  const ClusterFacts* facts = current_facts(view);
  return now - unheard_->second >= (candidate.keeper.serving() ? kWarmChallenge : kColdChallenge) && facts != nullptr &&
         facts->root == view.root->id && candidate.audience > facts->audience;
}

void Election::stand(const View& view, const ClockSample& now, const Candidate& candidate, Proposal& proposal) const {
  const Keeper& keeper = candidate.keeper;
  const std::optional<Record> record = furthest(view, keeper);
  const std::optional<ShardTime> own = keeper.continuation(now.host);
  if (!record && !own) return;

  Term term{.facts = keeper.reference() ? keeper.reference().facts : keeper.publication().facts};
  ClockFacts& facts = term.facts;
  const bool is_first = record && record->never_served();
  if (record) {
    facts.timeline = record->timeline;
    facts.tick_rate = is_first ? tick_rate_.value_or(record->tick_rate) : record->tick_rate;
  }
  facts.term = std::max({facts.term, keeper.highest_term(), view.record ? view.record->term : 0}) + 1;
  facts.root = host_;
  facts.hops = 0;
  term.is_first = is_first || (keeper.timeline() == 0 && !view.facts);
  const WallTime created = view.record ? view.record->created : keeper.publication().created;

  if (is_first) {
    facts.utc_offset = within_range(now.wall).ns;
    proposal.record = record_at(ShardTime(0), facts, created);
  } else if (own && !is_overtaken(view, keeper, *own, now.host)) {
    proposal.record = record_at(*own, facts, created);
  } else {
    // Where time starts is decided in office, when the members have been heard.
    proposal.record = term.resumed = record;
    proposal.record->term = facts.term;
    proposal.record->root = facts.root;
  }
  if (const ClusterFacts* known = current_facts(view)) term.account = known->account;
  proposal.facts = facts_to_publish(view, facts.timeline, candidate);
  proposal.seat = Seat::take;
  proposal.term = term;
}

}  // namespace shardclock::cluster
