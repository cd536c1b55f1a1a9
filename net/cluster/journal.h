// What a keeper tells the log: changes, each once.
#pragma once

#include "engine/shm/counters.h"
#include "engine/timeline/record.h"

namespace shardclock {

void log_new_events(const KeeperEvents& before, const KeeperEvents& after);

// Writes records, counts those that fail, and logs the first failure and the recovery.
class RecordWriter {
 public:
  RecordWriter(Disk& disk, Counter& failures) : disk_(disk), failures_(failures) {}

  // Says whether the record is durable.
  bool write(const Record& record);

 private:
  Disk& disk_;
  Counter& failures_;
  bool failing_ = false;
};

namespace cluster {

class Journal {
 public:
  void note(const Status& status, const Reading& now);

 private:
  void note_place(const Status& status, const Reading& now);
  void note_upstream(const UpstreamStatus& upstream);

  Status status_{.role = Role::follower, .hold = Hold::no_source};
  ClockFacts facts_;
  Hold announced_hold_ = Hold::no_source;
};

}  // namespace cluster
}  // namespace shardclock
