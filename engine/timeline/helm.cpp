#include "engine/timeline/helm.h"

#include <cstdlib>

namespace shardclock {
namespace {

using cluster::Hold;
using Origin = Resumption::Origin;

// A per-core timeline may be this far ahead of the published clock.
constexpr Nanos kFenceMargin = 2 * kMicrosecond;
constexpr Nanos kRetryAfter = 500 * kMillisecond;

Rate distance(Rate a, Rate b) { return {std::abs(a.scaled - b.scaled)}; }

// Crystals drift apart while the host sleeps too, and the kernel may have timed the sleep by a clock of whole seconds.
void carry_over_sleep(Reference& reference, Nanos length) {
  reference.shift(length);
  if (length <= 0 || reference.exact()) return;
  const Nanos doubt = reference.estimate.spread.gain_rounded_up(length) + kSecond;
  reference.estimate.earliest += -doubt;
  reference.estimate.latest += doubt;
}

}  // namespace

Helm::Helm(const std::optional<Record>& record, const Publication& live, Clock& clock, const HelmOptions& options)
    : options_(options),
      boot_(clock.boot()),
      publication_{.lineage = live.lineage, .suspended = clock.sample().suspended},
      record_(record),
      jumps_(options.keeper.jump_threshold) {
  if (record || live.facts.timeline != 0) {
    // The cluster says how long the downtime was, so this only finds what the host may have handed out.
    const Resumption resumed = resume(record, live, clock, {options.resume.tick_rate, Downtime::skip, INT64_MAX}, 0);
    publication_ = resumed.publication;
    highest_term_ = std::max(publication_.facts.term, record ? record->term : 0);
    ran_ = resumed.origin != Origin::reboot;
    if (ran_ && record && record->boot == boot_ && record->reference) {
      reference_ = record->reference;
      carry_over_sleep(reference_, publication_.suspended - record->suspended);
    }
    const bool steered = resumed.origin == Origin::segment && live.facts.state != State::unsynced &&
                         live.mapping.floor_rate() == kSlowestRate;
    phase_ = !ran_ ? Phase::held : steered && reference_ ? Phase::serving : Phase::withdrawing;
    if (!ran_) fence_ = publication_.durable_until;
  }
  watch_ = HostWatch(publication_.suspended);
}

bool Helm::observe(const ClockSample& now) {
  const HostChange change = watch_.observe(now);
  absorb(change, now.host, publication_.mapping, events_);
  // Shard time is no yardstick here: a step of it is not a jump of the wall clock.
  count_wall_jump(jumps_.observe(ShardTime(now.host.ns + watch_.suspended()), now.wall), events_);
  const Nanos missed = change.slept + change.stepped_back;
  if (missed == 0) return false;
  carry_over_sleep(reference_, missed);
  mandate_.shift(missed);
  queued_at_ = now.host - Record::kPeriod;
  retry_at_ = now.host;
  return true;
}

const Publication& Helm::turn(const ClockSample& now) {
  publication_.cycle_scale = watch_.cycle_scale();
  publication_.suspended = watch_.suspended();
  // No reader has had the old mapping since the last turn's publication landed, which was before `now`.
  if (phase_ == Phase::withdrawing && unsynced_published_) {
    fence_ = std::max(fence_, publication_.mapping.at(now.host) + kFenceMargin);
    phase_ = Phase::held;
  }
  if (phase_ == Phase::arming) phase_ = publication_.mapping.at(now.host) > fence_ ? Phase::serving : Phase::held;
  collect(now.host);
  if (phase_ == Phase::serving) serve(now);
  if (phase_ == Phase::held) plan_start(now.host);

  unsynced_published_ = phase_ != Phase::serving;
  if (unsynced_published_) {
    publication_.facts.state = State::unsynced;
    publication_.facts.error = 0;
    publication_.facts.hops = idle_hops_;
    publication_.decay = {.heartbeat = now.host};
  }
  return publication_;
}

void Helm::collect(HostTime now) {
  if (write_ != Write::durable && write_ != Write::failed) return;
  disk_failed_ = std::exchange(write_, Write::none) == Write::failed;
  if (disk_failed_) {
    step_allowed_ = 0;
    retry_at_ = now + kRetryAfter;
    return;
  }
  record_ = writing_;
  disowned_ = disowned_ && writing_.boot == boot_;
  publication_.durable_until = std::max(publication_.durable_until, writing_.mark);
  if (mandate_ && rank_of(mandate_.facts) == rank_of(writing_.reference.facts)) {
    const Reference line = std::exchange(mandate_, {});
    if (rank_of(line.facts) > rank_of(reference_.facts)) reference_ = line;
  }
  if (starts_ && rank_of(writing_.reference.facts) == rank_of(reference_.facts)) {
    // One turn as `unsynced` lets a reactor that has stamped t2 by the old mapping finish that reply.
    phase_ = Phase::arming;
    publication_.mapping = writing_.mapping;
    publication_.facts = reference_.facts;
    publication_.created = writing_.created;
    disowned_ = false;
  }
}

void Helm::plan_start(HostTime now) {
  if (mandate_) reference_ = std::exchange(mandate_, {});
  const sync::Estimate estimate = reference_.at(now);
  hold_ = !reference_                                                             ? Hold::no_source
          : estimate.time <= fence_                                               ? Hold::ahead
          : ran_ && beyond_step(estimate.earliest - publication_.mapping.at(now)) ? Hold::behind
                                                                                  : Hold::storing;
  if (!may_write(now)) return;
  if (hold_ != Hold::storing) return plan_withdrawal(now);
  Publication start = publication_;
  start.mapping =
      Mapping::starting({now, estimate.time, std::clamp(estimate.rate, kSlowestRate, kFastestRate)}, kSlowestRate);
  start.facts = reference_.facts;
  // Replies do not carry it, and this is near enough.
  if (start.created == WallTime()) start.created = WallTime(start.facts.utc_offset);
  queue(start, now);
  starts_ = true;
}

void Helm::serve(const ClockSample& now) {
  Mapping& mapping = publication_.mapping;
  const sync::Estimate estimate = reference_.at(now.host);
  const ShardTime before = mapping.at(now.host);
  ran_ = true;
  if (before - estimate.latest > kMaxLead || beyond_step(estimate.earliest - before)) {
    phase_ = Phase::withdrawing;
    hold_ = before > estimate.latest ? Hold::ahead : Hold::behind;
    disowned_ = true;
    step_allowed_ = 0;
    return;
  }
  // A step ends at the earliest that the time can be, because an overshoot could not be stepped back.
  if (write_ == Write::none) {
    mapping = mapping.stepped(std::min(std::exchange(step_allowed_, 0), estimate.earliest - before));
  }
  steer(now.host);
  const ShardTime time = mapping.at(now.host);
  if (time - before > kStepThreshold) {
    ++steps_;
    stepped_ += time - before;
  }

  if (reference_.exact()) describe_wall(now, estimate.time, reference_.facts);
  root_changes_ += rank_of(publication_.facts) != rank_of(reference_.facts) ? 1 : 0;
  publication_.facts = reference_.facts;
  highest_term_ = std::max(highest_term_, reference_.facts.term);
  bound(now.host, estimate);
  // A reply that is being made may have its t2 from before the step.
  publication_.facts.error += time - before;

  const Nanos gap = estimate.earliest - time;
  const bool must_step = gap > kStepThreshold && (gap <= options_.max_step || reference_.exact());
  if (may_write(now.host)) plan_record(now.host, must_step ? gap : 0);
}

// The rate that would meet the reference two commitments on, so that each one closes half of the gap. After a late
// turn the new line starts in the past, and makes up at once what the floor lost.
void Helm::steer(HostTime now) {
  Mapping& mapping = publication_.mapping;
  if (now < mapping.pending_from) return;
  const HostTime meeting = std::max(now, mapping.horizon) + 2 * Mapping::kCommitment;
  const Nanos length = meeting - mapping.horizon;
  const Nanos gain = reference_.at(meeting).time - mapping.at(mapping.horizon) - length;
  const double rate = std::clamp(static_cast<double>(gain) / static_cast<double>(length), -0.1, 0.1);
  mapping = mapping.extended(now, sync::to_rate(rate));
}

// The bound must hold with no further turn: the mapping may leave the reference's axis at its committed rates, and
// then at the floor's.
void Helm::bound(HostTime now, const sync::Estimate& estimate) {
  constexpr Nanos kRounding = 8;
  const Mapping& mapping = publication_.mapping;
  const ShardTime time = mapping.at(now);
  const Rate axis = reference_.axis();
  const Rate committed =
      std::max(distance(mapping.line_at(now).rate, axis), distance(mapping.lines[Mapping::kPending].rate, axis));
  publication_.facts.error = std::max(time - estimate.earliest, estimate.latest - time) + kRounding;
  publication_.decay = {
      .heartbeat = now,
      .drift = {estimate.spread.scaled + committed.scaled},
      .lapse = {std::max<int64_t>(distance(mapping.floor_rate(), axis).scaled - committed.scaled, 0)}};
}

void Helm::plan_record(HostTime now, Nanos step) {
  const Reference& reference = mandate_ ? mandate_ : reference_;
  const bool news = step > 0 || !record_ || rank_of(record_->reference.facts) != rank_of(reference.facts);
  if (!news && !disk_failed_ && now - queued_at_ < Record::kPeriod) return;
  Publication stepped = publication_;
  stepped.mapping = stepped.mapping.stepped(step);
  queue(stepped, now);
  step_allowed_ = step;
}

// Without this a restart would serve by the old reference again.
void Helm::plan_withdrawal(HostTime now) {
  if (!disowned_) return;
  queue(publication_, now);
  writing_.boot = {};
  writing_.reference = {};
  writing_.mark = std::max(fence_, publication_.durable_until);
}

void Helm::queue(const Publication& publication, HostTime now) {
  writing_ = Record::of(publication, boot_, now);
  writing_.reference = mandate_ ? mandate_ : reference_;
  writing_.root = writing_.reference.facts.root;
  writing_.term = std::max(highest_term_, writing_.reference.facts.term);
  write_ = Write::queued;
  queued_at_ = now;
  starts_ = false;
  step_allowed_ = 0;
}

void Helm::lead(const Reference& line) {
  mandate_ = line;
  highest_term_ = std::max(highest_term_, line.facts.term);
}

void Helm::resign() {
  mandate_ = {};
  lose_touch();
}

std::optional<Record> Helm::take_record() {
  if (write_ != Write::queued) return std::nullopt;
  write_ = Write::started;
  return writing_;
}

void Helm::stored(bool durable) { write_ = durable ? Write::durable : Write::failed; }

bool Helm::disk_works(HostTime now) const {
  return !disk_failed_ && (write_ != Write::started || now - queued_at_ < Record::kLead);
}

ShardTime Helm::high_water(HostTime now) const {
  return phase_ == Phase::held ? fence_ + 1 : publication_.mapping.at(now);
}

std::optional<ShardTime> Helm::continuation(HostTime now) const {
  if (!reference_ && !ran_) return std::nullopt;
  return std::max(reference_ ? reference_.at(now).time : publication_.mapping.at(now), high_water(now));
}

void Helm::describe(HostTime now, cluster::Status& status) const {
  status.role = leading() ? cluster::Role::root : cluster::Role::follower;
  status.hold = serving() ? Hold::none : hold_;
  const bool placed = reference_ && publication_.facts.timeline != 0;
  const ShardTime own = status.hold == Hold::ahead ? high_water(now) : publication_.mapping.at(now);
  status.offset = placed ? reference_.at(now).time - own : 0;
  status.steps = steps_;
  status.stepped = stepped_;
  status.root_changes = root_changes_;
}

}  // namespace shardclock
