#include <boost/crc.hpp>
#include <gmock/gmock.h>

#include "engine/wire/bytes.h"
#include "tests/engine/timeline/simulated_host.h"

namespace shardclock {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Restart : public testing::Test, public test::SimulatedHost {
 protected:
  Restart() {
    clock.now.ntp.rate = Rate::from_ppm(-37);
    start();
    clock.advance(1'000'000 * kSecond);
    run(kSecond);
    clock.now.ntp.rate = Rate::from_ppm(12);
  }

  // Why the daemon refuses to start. It must leave the record as it was.
  std::string refusal(const ResumeOptions& options = {}) {
    const std::optional<std::string> before = disk.read(kRecordName);
    try {
      start(options);
    } catch (const std::runtime_error& error) {
      EXPECT_EQ(disk.read(kRecordName), before);
      return error.what();
    }
    return "it started";
  }
};

TEST_F(Restart, InTheSameBootTheMappingContinuesExactly) {
  const Mapping before = segment.load()->mapping;
  for (const bool run_directory_lost : {false, true}) {
    clock.advance(kHour + 1);
    clock.jump_wall(-kDay);
    if (run_directory_lost) lose_run_directory();
    start();
    run(10 * kSecond);
    EXPECT_EQ(reader.now(), before.at(clock.now.host));
    EXPECT_EQ(reader.read().facts.timeline, 1U);
  }
}

TEST_F(Restart, LosingTheRunDirectoryJustAfterASuspendKeepsIt) {
  clock.suspend(kHour);
  turn();
  const ShardTime before = reader.now();
  lose_run_directory();
  start();
  EXPECT_EQ(reader.now(), before);
}

TEST_F(Restart, ALostRecordIsWrittenAgainFromTheSegment) {
  disk.rename(kRecordName, "elsewhere");
  start();
  EXPECT_EQ(load_record(disk)->timeline, 1U);
}

TEST_F(Restart, SixHoursDownPassOrNotAsConfigured) {
  ShardTime before = reader.now();
  reboot(6 * kHour);
  start();
  EXPECT_EQ(reader.now() - before, 6 * kHour);
  before = reader.now();
  reboot(6 * kHour);
  start({.downtime = Downtime::skip});
  EXPECT_EQ(reader.now() - before, Record::kLead + 1);
}

TEST_F(Restart, ACooldownNeverGrowsAcrossARebootWhateverTheWallClockSays) {
  for (const Nanos downtime : {Nanos{0}, 20 * kSecond, -kHour, -20'000 * kDay}) {
    const Reading before = reader.read();
    const ShardTime ready_at = before.time + 60 * kSecond;
    reboot(downtime);
    start();
    EXPECT_GT(reader.now(), before.durable_until);
    EXPECT_LE(ready_at - reader.now(), 60 * kSecond);
  }
}

TEST_F(Restart, TooLongADowntimeIsRefusedUntilAllowed) {
  reboot(31 * kDay);
  EXPECT_THAT(refusal(), AllOf(HasSubstr("31.0 d"), HasSubstr("raise --max-downtime")));
  EXPECT_EQ(start({.max_downtime = 32 * kDay}).downtime, 31 * kDay);
}

TEST_F(Restart, AnotherTickRateIsRefused) {
  EXPECT_THAT(refusal({.tick_rate = TickRate{64, 1}}), HasSubstr("would renumber"));
  EXPECT_EQ(refusal({.tick_rate = TickRate{120, 2}}), "it started");
}

TEST_F(Restart, ARunDirectoryOfAnotherTimelineIsRefused) {
  Publication other = *segment.load();
  other.facts.timeline = 77;
  segment.store(other);
  EXPECT_THAT(refusal(), HasSubstr("its own --run-dir"));
}

TEST_F(Restart, AnyTruncationOrFlippedBitIsRefused) {
  const std::string whole = *disk.read(kRecordName);
  for (size_t at = 0; at < whole.size(); ++at) {
    disk.replace(kRecordName, whole.substr(0, at));
    EXPECT_THAT(refusal(), AllOf(HasSubstr("/state/timeline is truncated"), HasSubstr("new-timeline")));
    std::string flipped = whole;
    flipped[at] = static_cast<char>(flipped[at] ^ 1 << at % 8);
    disk.replace(kRecordName, flipped);
    EXPECT_THAT(refusal(), HasSubstr(at < 8 ? "is not a timeline record" : "is damaged"));
  }
}

TEST_F(Restart, ARecordFromANewerReleaseIsNamedAsSuch) {
  std::string newer = *disk.read(kRecordName) + "more fields";
  newer[12] = 2;
  boost::crc_32_type crc;
  crc.process_bytes(newer.data() + 12, newer.size() - 12);
  shardclock::store<uint32_t>(reinterpret_cast<uint8_t*>(&newer[8]), crc.checksum());
  disk.replace(kRecordName, newer);
  EXPECT_THAT(refusal(), HasSubstr("from a newer release (format version 2"));
}

TEST_F(Restart, AFullDiskStopsTheMarkButNotTheTime) {
  const Reading before = reader.read();
  disk.full = true;
  EXPECT_THROW(run(10 * kSecond), SystemError);
  turn();
  EXPECT_GT(reader.now(), before.durable_until);
  EXPECT_EQ(reader.read().durable_until, before.durable_until);
  EXPECT_THAT(refusal(), HasSubstr("No space left"));
}

TEST_F(Restart, RetiringNeverOverwritesAnEarlierRecord) {
  const std::string first = *disk.read(kRecordName);
  EXPECT_EQ(retire_record(disk), "/state/timeline.retired-1");
  disk.replace(kRecordName, "damaged");
  EXPECT_EQ(retire_record(disk), "/state/timeline.retired-2");
  EXPECT_EQ(disk.read("timeline.retired-1"), first);
  EXPECT_EQ(retire_record(disk), std::nullopt);
}

TEST(PowerCut, AtAnyStepOfWritingTheRecordTimeResumesAboveEveryDurableReading) {
  for (int step = 0; step < 40; ++step) {
    for (const bool names_survive : {false, true}) {
      test::SimulatedHost host;
      host.disk.steps_until_cut = step;
      try {
        host.start();
        while (true) host.run(Record::kPeriod);
      } catch (const test::PowerCut&) {
        host.disk.lose_power(names_survive);
      }
      const Reading last = host.reader.read();
      host.reboot(-kDay);
      host.start();
      if (!last.has_time()) continue;
      EXPECT_GT(host.reader.now(), last.durable_until) << "step " << step;
      EXPECT_EQ(host.reader.read().facts.timeline, last.facts.timeline) << "step " << step;
    }
  }
}

}  // namespace
}  // namespace shardclock
