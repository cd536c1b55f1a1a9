#include "engine/timeline/resume.h"

#include <fmt/format.h>

#include "engine/text/units.h"
#include "engine/timeline/keeper.h"

namespace shardclock {
namespace {

using Origin = Resumption::Origin;

void start_at(ShardTime time, const ClockSample& now, Publication& publication) {
  const Rate rate = host_rate(now.ntp);
  publication.mapping = Mapping::starting({now.host, time, rate}, rate);
  publication.suspended = now.suspended;
}

// The run directory is gone, but host time still means what it did.
void continue_mapping(const Record& record, const ClockSample& now, Publication& publication) {
  publication.mapping = record.mapping;
  publication.suspended = record.suspended;
  if (record.mapping.floor_rate() == kSlowestRate) {
    // A keeper that steered went on choosing rates after the record, so start above the fastest that it could have.
    // It published no step that the record lacks: it stores each one first.
    const Line fastest = record.mapping.lines[Mapping::kFloor].bent(record.mapping.horizon, kFastestRate);
    const ShardTime highest = std::max(fastest.at(now.host), record.mapping.at(now.host));
    start_at(highest + kMicrosecond, now, publication);
    publication.suspended = record.suspended;
  }
}

Nanos checked_downtime(const Record& record, const ClockSample& now, const ResumeOptions& options) {
  const Nanos downtime = now.wall - record.written_wall;
  if (downtime <= options.max_downtime) return std::max<Nanos>(downtime, 0);
  throw std::runtime_error(fmt::format(
      "the wall clock says that timeline {} has been down for {} (since {}), which is above --max-downtime ({}); "
      "correct the clock, or if it is right, raise --max-downtime for one start",
      format_timeline(record.timeline), format_duration(downtime), format_time(record.written_wall),
      format_duration(options.max_downtime)));
}

// Near the end of the range, the daemon would go on to write a record, and a segment, that nothing accepts.
void check_headroom(std::initializer_list<Nanos> values) {
  if (std::all_of(values.begin(), values.end(), has_headroom)) return;
  throw std::runtime_error(
      "the record and the downtime take shard time past 60 years; correct the clock, restore the record from a "
      "backup, or give the timeline up with `shardclock new-timeline`");
}

Resumption from_record(const Record& record, Clock& clock, const ResumeOptions& options) {
  const ClockSample now = clock.sample();
  Resumption result{.origin = record.boot == clock.boot() ? Origin::record : Origin::reboot};
  Publication& publication = result.publication;
  publication.facts = {
      .timeline = record.timeline, .tick_rate = record.tick_rate, .root = record.root, .term = record.term};
  publication.created = record.created;
  publication.durable_until = record.mark;
  if (result.origin == Origin::record) {
    check_headroom({record.mapping.horizon.ns, record.suspended, record.mark.ns});
    const Nanos slept = std::max<Nanos>(now.suspended - record.suspended, 0);  // The keeper will step by this.
    for (const Line& line : record.mapping.lines) {
      for (const ShardTime time : {line.at(now.host), line.at(record.mapping.horizon)}) {
        check_headroom({time.ns, time.ns + slept});
      }
    }
    continue_mapping(record, now, publication);
    return result;
  }
  result.downtime = checked_downtime(record, now, options);
  start_at(time_after_downtime(record, now, options), now, publication);
  return result;
}

Resumption create(Clock& clock, const ResumeOptions& options, uint64_t id) {
  const ClockSample now = clock.sample();
  Resumption result;
  result.publication.facts = {
      .timeline = id, .tick_rate = options.tick_rate.value_or(TickRate{}), .root = static_cast<uint32_t>(id) | 1};
  result.publication.created = now.wall;
  start_at(ShardTime(0), now, result.publication);
  return result;
}

}  // namespace

ShardTime time_after_downtime(const Record& record, const ClockSample& now, const ResumeOptions& options) {
  const Nanos downtime = checked_downtime(record, now, options);
  const ShardTime counted = record.written + (options.downtime == Downtime::count ? downtime : 0);
  check_headroom({counted.ns, record.mark.ns});
  return std::max(record.mark + 1, counted);
}

Resumption resume(const std::optional<Record>& record, const Publication& live, Clock& clock,
                  const ResumeOptions& options, uint64_t fresh_id) {
  const uint64_t published = live.facts.timeline;
  if (published != 0 && record && record->timeline != published) {
    throw std::runtime_error(fmt::format(
        "the run directory publishes timeline {}, but the state directory holds timeline {}; give each timeline its "
        "own --run-dir and --state-dir",
        format_timeline(published), format_timeline(record->timeline)));
  }
  // The segment is what readers see, so it wins, even if the record has been lost.
  // But an unsynced member's shows them nothing, and its mapping knows of no downtime.
  const bool outdated = live.facts.state == State::unsynced && record && record->mark >= live.durable_until;
  Resumption result = published != 0 && !outdated ? Resumption{Origin::segment, live}
                      : record                    ? from_record(*record, clock, options)
                                                  : create(clock, options, fresh_id);
  result.publication.lineage = live.lineage;
  const ClockFacts& facts = result.publication.facts;
  if (options.tick_rate && *options.tick_rate != facts.tick_rate) {
    throw std::runtime_error(fmt::format(
        "timeline {} ticks at {} Hz, and --tick-rate {} would renumber its past ticks; leave the option out, or give "
        "the timeline up with `shardclock new-timeline`",
        format_timeline(facts.timeline), format_tick_rate(facts.tick_rate), format_tick_rate(*options.tick_rate)));
  }
  return result;
}

Publication without_timeline(const Publication& live) { return {.lineage = live.lineage + 1}; }

}  // namespace shardclock
