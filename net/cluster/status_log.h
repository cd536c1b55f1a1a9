// Tells the log of each change in a host's status, once.
#pragma once

#include "engine/shm/member_status.h"
#include "engine/timeline/resume.h"

namespace shardclock::cluster {

class StatusLog {
 public:
  explicit StatusLog(const Resumption& resumed);

  void note(const Status& status, const KeeperEvents& events, const Reading& now);

 private:
  void note_events(const KeeperEvents& events) const;
  void note_steps(const Status& status);
  void note_hold(const Status& status);
  void note_lone_start(const Reading& now) const;
  void note_root(const Reading& now) const;
  void note_upstream(const UpstreamStatus& upstream) const;

  Resumption::Origin origin_;
  Status status_;
  KeeperEvents events_;
  ClockFacts facts_;
  Hold announced_hold_ = Hold::no_source;
  Nanos counted_ = 0;  // The downtime that has been logged.
};

}  // namespace shardclock::cluster
