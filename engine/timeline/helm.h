// A member's keeper: it steers the mapping towards a reference, and says when the host may hand out time.
//
//     held ──▶ (record stored) ──▶ arming ──▶ serving ──▶ withdrawing ──▶ held
//
// While serving, the mapping changes only by Mapping::extended and Mapping::stepped. Any other change, such as a lower
// floor or an earlier time, passes through `unsynced`, and the new mapping starts above the fence: the highest time
// that the old one can have shown. Starts, steps and terms of office reach the disk before they are published, so
// the stored record always bounds what readers have seen.
#pragma once

#include "engine/cluster/status.h"
#include "engine/timeline/keeper.h"
#include "engine/timeline/resume.h"

namespace shardclock {

struct HelmOptions {
  KeeperOptions keeper;
  ResumeOptions resume;
  Nanos max_step = kHour;
};

class Helm {
 public:
  // A host that is surely further behind than this steps; slewing would take seconds.
  static constexpr Nanos kStepThreshold = kMillisecond;
  // One that is surely further ahead than this stops until the cluster has caught up; slewing would take minutes.
  static constexpr Nanos kMaxLead = 250 * kMillisecond;

  // `live` is what the segment holds. Throws as resume() does.
  Helm(const std::optional<Record>& record, const Publication& live, Clock& clock, const HelmOptions& options);

  // Begins a turn. Says whether host time broke, which voids every measurement.
  bool observe(const ClockSample& now);
  // Ends it. The publication must be in the segment before the next turn's clock is read.
  const Publication& turn(const ClockSample& now);

  void aim(const Reference& reference) { reference_ = reference; }
  // Takes office with this line, once that is stored.
  void lead(const Reference& line);
  void lose_touch() { reference_.facts.state = State::holdover; }
  void resign();
  void set_created(WallTime created) { publication_.created = created; }
  // What an unsynced host says in place of its distance from the root.
  void set_idle_hops(uint8_t hops) { idle_hops_ = hops; }

  // A record to write, at most one at a time. Report the result to stored().
  std::optional<Record> take_record();
  void stored(bool durable);
  bool disk_works(HostTime now) const;

  bool serving() const { return phase_ == Phase::serving; }
  bool leading() const { return reference_ && reference_.exact() && reference_.facts.state == State::synced; }
  bool taking_office() const { return static_cast<bool>(mandate_); }
  const Reference& reference() const { return reference_; }
  const Publication& publication() const { return publication_; }
  const std::optional<Record>& record() const { return record_; }
  uint64_t timeline() const { return reference_ ? reference_.facts.timeline : publication_.facts.timeline; }
  uint32_t highest_term() const { return highest_term_; }
  // Above every time that the host has handed out.
  ShardTime high_water(HostTime now) const;
  // Where time stands, if the host has had any in this boot.
  std::optional<ShardTime> continuation(HostTime now) const;

  const KeeperEvents& events() const { return events_; }
  void describe(HostTime now, cluster::Status& status) const;

 private:
  enum class Phase : uint8_t { held, arming, serving, withdrawing };
  enum class Write : uint8_t { none, queued, started, durable, failed };

  void collect(HostTime now);
  void plan_start(HostTime now);
  void serve(const ClockSample& now);
  void steer(HostTime now);
  void bound(HostTime now, const sync::Estimate& estimate);
  void plan_record(HostTime now, Nanos step);
  void plan_withdrawal(HostTime now);
  void queue(const Publication& publication, HostTime now);
  bool may_write(HostTime now) const { return write_ == Write::none && now >= retry_at_; }
  bool beyond_step(Nanos gap) const { return !reference_.exact() && gap > std::max(options_.max_step, kMaxLead); }

  HelmOptions options_;
  BootId boot_;
  Publication publication_;
  Reference reference_;
  Reference mandate_;
  std::optional<Record> record_;  // The last that is durable.
  uint32_t highest_term_ = 0;

  Phase phase_ = Phase::held;
  cluster::Hold hold_ = cluster::Hold::no_source;
  ShardTime fence_{-1};
  bool unsynced_published_ = false;
  bool ran_ = false;       // The mapping is one that the host served by, in this boot.
  bool disowned_ = false;  // The record tells of a mapping that has been given up.
  uint8_t idle_hops_ = 0;

  Write write_ = Write::none;
  Record writing_;
  bool starts_ = false;  // What `writing_` allows, once it is durable.
  Nanos step_allowed_ = 0;
  HostTime queued_at_{-kTimeRange};
  HostTime retry_at_{-kTimeRange};
  bool disk_failed_ = false;

  HostWatch watch_{0};
  JumpDetector jumps_;
  KeeperEvents events_;
  uint64_t steps_ = 0;
  Nanos stepped_ = 0;
  uint64_t root_changes_ = 0;
};

}  // namespace shardclock
