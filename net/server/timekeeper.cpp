#include "net/server/timekeeper.h"

#include <spdlog/spdlog.h>

#include "engine/os/random.h"
#include "engine/text/units.h"

namespace shardclock {
namespace {

std::string describe(const Resumption& resumption, Downtime downtime) {
  switch (resumption.origin) {
    case Resumption::Origin::created: return "created";
    case Resumption::Origin::segment: return "continued";
    case Resumption::Origin::record: return "continued from its record";
    case Resumption::Origin::reboot: break;
  }
  return fmt::format("resumed after a reboot, {} {} of downtime,",
                     downtime == Downtime::count ? "counting" : "skipping", format_duration(resumption.downtime));
}

void log_new_events(const KeeperEvents& before, const KeeperEvents& after) {
  if (after.backward_jumps != before.backward_jumps) spdlog::warn("the host's clock stepped back; shard time did not");
  if (after.forward_jumps != before.forward_jumps)
    spdlog::warn("the host or the daemon was paused; shard time went on");
  if (after.wall_jumps_backward + after.wall_jumps_forward != before.wall_jumps_backward + before.wall_jumps_forward) {
    spdlog::warn("the wall clock jumped by {} to {}; shard time did not move",
                 format_duration(after.last_wall_jump.size), format_time(after.last_wall_jump.after));
  }
}

}  // namespace

Timekeeper::Timekeeper(const Settings& settings, const OwnedDirectory& state_dir, ClockSegment& segment,
                       const Publication& live, CountersSegment& counters)
    : segment_(segment),
      counters_(counters),
      reader_(segment.clock),
      disk_(state_dir),
      resumption_(resume(load_record(disk_), live, clock_, settings.resume, random_word())),
      keeper_(resumption_.publication, settings.keeper) {
  store(keeper_.turn(clock_.sample(), {}));
  publish();
  const Reading now = reader_.read();
  spdlog::info("timeline {} {} at {}, {} ticks a second", format_timeline(now.facts.timeline),
               describe(resumption_, settings.resume.downtime), format_time(now.time),
               format_tick_rate(now.facts.tick_rate));

  keeper_thread_.emplace("keeper", [this](const StopSignal& stop) {
    while (!stop.wait(Keeper::kPeriod)) publish();
  });
  record_thread_.emplace("record", [this](const StopSignal& stop) { keep_record_ahead(stop); });
}

void Timekeeper::publish() {
  const KeeperEvents before = keeper_.events();
  segment_.clock.store(keeper_.turn(clock_.sample(), durable_until_.load()));
  counters_.keeper.store(keeper_.events());
  log_new_events(before, keeper_.events());
}

void Timekeeper::store(const Publication& publication) {
  const Record record = Record::of(publication, clock_.boot(), reader_.host().now());
  save_record(disk_, record);
  durable_until_ = record.mark;
}

void Timekeeper::keep_record_ahead(const StopSignal& stop) {
  bool failing = false;
  while (!stop.wait(Record::kPeriod)) {
    const std::optional<Publication> publication = segment_.clock.load();
    if (!publication) continue;
    try {
      store(*publication);
      if (std::exchange(failing, false)) spdlog::info("the record is being written again");
    } catch (const SystemError& error) {
      counters_.record_failures.add();
      if (!std::exchange(failing, true))
        spdlog::error("time goes on, but a reboot could take it back: {}", error.what());
    }
  }
}

}  // namespace shardclock
