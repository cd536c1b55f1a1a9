// A lone root on a fake clock and a fake disk.
#pragma once

#include "engine/shm/clock_reader.h"
#include "engine/timeline/keeper.h"
#include "engine/timeline/resume.h"
#include "tests/support/fake_disk.h"

namespace shardclock::test {

class SimulatedHost {
 public:
  struct Source {
    const FakeClock* clock;
    HostTime now() const { return clock->now.host; }
    uint64_t cycles() const { return clock->now.cycles; }
  };
  using Reader = BasicClockReader<Seqlock<Publication>, Source>;

  FakeClock clock;
  FakeDisk disk;
  Seqlock<Publication> segment;
  Reader reader{segment, {&clock}};
  std::optional<Keeper> keeper;

  Resumption start(const ResumeOptions& options = {}, const KeeperOptions& keeper_options = {}) {
    const Resumption resumption = resume(load_record(disk), *segment.load(), clock, options, ++ids_);
    keeper.emplace(resumption.publication, keeper_options);
    durable_until_ = {};
    store(keeper->turn(clock.sample(), {}));
    turn();
    return resumption;
  }
  void turn() { segment.store(keeper->turn(clock.sample(), durable_until_)); }
  void store(const Publication& publication) {
    const Record record = Record::of(publication, clock.boot(), clock.now.host);
    save_record(disk, record);
    durable_until_ = record.mark;
  }
  // Lets time pass with the daemon running, and the record written at the end.
  void run(Nanos length) {
    for (Nanos left = length; left > 0; left -= Keeper::kPeriod) {
      clock.advance(std::min(left, Keeper::kPeriod));
      turn();
    }
    store(*segment.load());
    turn();
  }
  void lose_run_directory() { segment.store({}); }
  void reboot(Nanos downtime) {
    clock.reboot(downtime);
    lose_run_directory();
  }

 private:
  uint64_t ids_ = 0;
  ShardTime durable_until_;
};

}  // namespace shardclock::test
