#include "engine/cluster/election.h"

#include <fmt/format.h>

#include "engine/text/units.h"

namespace shardclock::cluster {
namespace {

using Seat = Proposal::Seat;

// A host that is not the obvious heir sees the seat open so many times before it stands, so that every other member
// has a round to list itself, to seed the record or to win. One that can go on with no jump waits less.
constexpr int kWarmRounds = 4, kColdRounds = 6;
// An heir has heard the root this lately, so its bound is tight.
constexpr Nanos kLately = 10 * kSecond;

// What etcd keeps of a record: nothing that belongs to one host's boot.
Record shared_part(Record record) {
  record.boot = {};
  record.suspended = 0;
  record.mapping = {};
  record.reference = {};
  return record;
}

Record record_of(const Reference& reference, WallTime created, HostTime now) {
  const ShardTime time = reference.at(now).time;
  const ClockFacts& facts = reference.facts;
  return {.timeline = facts.timeline,
          .created = created,
          .tick_rate = facts.tick_rate,
          .root = facts.root,
          .term = facts.term,
          .mark = time + Election::kMarkLead,
          .written = time,
          .written_wall = WallTime(time.ns + facts.utc_offset)};
}

// Of etcd's record and the host's, the one that reaches further.
std::optional<Record> furthest(const View& view, const Helm& helm) {
  const std::optional<Record>& own = helm.record();
  if (!own || (view.record && view.record->mark >= own->mark)) return view.record;
  Record record = shared_part(*own);
  if (view.record && view.record->term >= record.term) std::tie(record.term, record.root) = rank_of(*view.record);
  return record;
}

}  // namespace

Proposal Election::consider(const View& view, const ClockSample& now, const Hearing& hearing, Helm& helm) {
  Proposal proposal;
  const bool fit = helm.disk_works(now.host), in_order = usable(view, helm);
  if (state_ != EtcdState::other_timeline)
    proposal.listing = helm.serving() && fit ? Listing::synced : Listing::unsynced;
  const bool outranked = in_order && view.record && rank_of(*view.record) > rank_of(helm.reference().facts);
  if (helm.taking_office() ? !fit : helm.leading() && (outranked || (!fit && !helm.serving()))) helm.resign();

  if (!in_order || helm.taking_office() || helm.leading()) open_rounds_ = 0;
  if (!in_order || helm.taking_office()) return proposal;
  if (helm.leading()) {
    keep_office(view, now, helm, proposal);
  } else {
    seek_office(view, now, hearing, helm, proposal);
  }
  return proposal;
}

void Election::failed(std::string cause) {
  state_ = EtcdState::unreachable;
  detail_ = std::move(cause);
  open_rounds_ = 0;
}

bool Election::usable(const View& view, const Helm& helm) {
  state_ = view.damage.empty() ? EtcdState::ok : EtcdState::damaged;
  detail_ = view.damage;
  if (view.blocked || !view.record) return !view.blocked;
  const std::optional<TickRate>& wanted = options_.resume.tick_rate;
  if (helm.timeline() != 0 && helm.timeline() != view.record->timeline) {
    state_ = EtcdState::other_timeline;
    detail_ = fmt::format("it has {}, and this host {}", format_timeline(view.record->timeline),
                          format_timeline(helm.timeline()));
    return false;
  }
  if (wanted && *wanted != view.record->tick_rate) {
    state_ = EtcdState::refused;
    detail_ = fmt::format("it ticks at {} Hz; leave --tick-rate out", format_tick_rate(view.record->tick_rate));
    return false;
  }
  return true;
}

void Election::keep_office(const View& view, const ClockSample& now, const Helm& helm, Proposal& proposal) const {
  const Record record = record_of(helm.reference(), helm.publication().created, now.host);
  const bool current = view.record && rank_of(*view.record) == rank_of(record) &&
                       view.record->mark > record.written + Record::kLead && view.record->mark <= record.mark;
  if (!current) proposal.record = record;
  if (!view.seated) proposal.seat = Seat::take;
}

void Election::seek_office(const View& view, const ClockSample& now, const Hearing& hearing, const Helm& helm,
                           Proposal& proposal) {
  const uint32_t host = options_.keeper.host;
  const ClockFacts& facts = helm.reference().facts;
  const bool own_seat = view.root && view.root->id == host;
  // An emptied etcd may have seated a root that this host knows to be superseded.
  const bool superseded = helm.serving() && view.record && rank_of(facts) > rank_of(*view.record);
  const bool open = !view.root || own_seat || superseded;
  if (std::exchange(had_record_, view.record.has_value()) && !view.record) open_rounds_ = 0;
  open_rounds_ = open ? std::min(open_rounds_ + 1, kColdRounds) : 0;
  if (!open) return;
  if (own_seat) proposal.seat = Seat::release;

  const bool alone =
      !helm.serving() && !hearing.any_time && view.synced &&
      std::all_of(view.synced->begin(), view.synced->end(), [&](const Peer& peer) { return peer.id == host; });
  // Seed an empty etcd. With nobody keeping time, raise its mark too, for whoever resumes the timeline.
  const bool reaches_further = helm.record() && (!view.record || (alone && helm.record()->mark > view.record->mark));
  if (reaches_further) proposal.record = furthest(view, helm);

  const bool orphaned = helm.serving() && facts.state == State::holdover;
  const bool heir = orphaned && hearing.silence < kLately && (!view.record || rank_of(facts) >= rank_of(*view.record));
  const bool waited = open_rounds_ >= (helm.continuation(now.host) ? kWarmRounds : kColdRounds);
  if (!helm.disk_works(now.host) || !(heir || ((orphaned || alone) && waited))) return;
  try {
    stand(view, now, helm, proposal);
  } catch (const std::runtime_error& refusal) {
    state_ = EtcdState::refused;
    detail_ = refusal.what();
  }
}

void Election::stand(const View& view, const ClockSample& now, const Helm& helm, Proposal& proposal) const {
  const Publication& own = helm.publication();
  ClockFacts facts{.timeline = fresh_timeline_, .tick_rate = options_.resume.tick_rate.value_or(TickRate{})};
  WallTime created = now.wall;
  if (view.record) {
    facts = {.timeline = view.record->timeline, .tick_rate = view.record->tick_rate, .term = view.record->term};
    created = view.record->created;
  } else if (helm.timeline() != 0) {
    facts = {.timeline = helm.timeline(),
             .tick_rate = (helm.reference() ? helm.reference().facts : own.facts).tick_rate};
    if (own.created != WallTime()) created = own.created;
  }
  facts.term = std::max({facts.term, helm.highest_term(), helm.reference().facts.term}) + 1;
  facts.root = options_.keeper.host;
  facts.state = State::synced;
  // The rate is the host's own, as a lone root's is. One that was measured would pass its error from term to term.
  const Line line{now.host, starting_time(view, now, helm), host_rate(now.ntp)};
  describe_wall(now, line.shard, facts);
  proposal.mandate = Reference::along(line, facts);
  proposal.record = record_of(proposal.mandate, created, now.host);
  proposal.seat = Seat::take;
}

ShardTime Election::starting_time(const View& view, const ClockSample& now, const Helm& helm) const {
  const std::optional<Record> record = furthest(view, helm);
  if (const std::optional<ShardTime> time = helm.continuation(now.host)) {
    const Reference& reference = helm.reference();
    const ShardTime latest = reference ? std::max(*time, reference.at(now.host).latest) : *time;
    const uint32_t term = reference ? reference.facts.term : helm.highest_term();
    // Unless a later root has taken the timeline further while this host was cut off.
    const bool overtaken = view.record && view.record->term > term && view.record->written > latest;
    if (!overtaken) return *time;
  }
  const ShardTime resumed = record ? time_after_downtime(*record, now, options_.resume) : ShardTime(0);
  return std::max(resumed, helm.high_water(now.host));
}

}  // namespace shardclock::cluster
