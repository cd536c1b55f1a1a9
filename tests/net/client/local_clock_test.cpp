// The UDP helper under a device's clocks. This file replaces the suite's clock_gettime with one that tests can shift.
#include <gtest/gtest.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <thread>

#include "net/client/udp_client.h"
#include "tests/support/daemon.h"

namespace {
std::atomic<time_t> seconds_asleep = 0;
std::atomic<time_t> wall_shift = 0;
}  // namespace

extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
  const auto result = static_cast<int>(syscall(SYS_clock_gettime, clock, time));
  if (clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_RAW) time->tv_sec -= seconds_asleep;
  if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE) time->tv_sec += wall_shift;
  return result;
}

namespace shardclock::test {
namespace {

class DeviceClocks : public testing::Test {
 protected:
  ~DeviceClocks() override { seconds_asleep = wall_shift = 0; }

  const Daemon daemon;
  shardclock_client_reading reading{};
};

TEST_F(DeviceClocks, ASleepIsCountedAndDoubtedUntilTheNextReply) {
  UdpClient client({daemon.address().text()}, {});
  ASSERT_GT(client.update(30 * kSecond), 0);
  const ShardTime before = daemon.now().time;
  // The monotonic clocks have missed the last five seconds, and the wall clock has moved on.
  seconds_asleep = 5;
  wall_shift = 1;
  EXPECT_EQ(client.read(reading), SHARDCLOCK_HOLDOVER);
  EXPECT_GE(reading.latest_ns, before.ns);
  EXPECT_GT(reading.shard_ns, before.ns - kSecond);
  ASSERT_GT(client.update(30 * kSecond), 0);
  EXPECT_EQ(client.read(reading), SHARDCLOCK_SYNCED);
  EXPECT_EQ(reading.steps, 0U);
}

TEST_F(DeviceClocks, AShiftedWallClockCostsNoAccuracy) {
  for (const time_t shift : {86'400, -86'400}) {
    wall_shift = shift;
    UdpClient client({daemon.address().text()}, {.interval_ns = kMillisecond});
    EXPECT_TRUE(eventually([&] {
      client.send_next();
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      const std::optional<sync::Receipt> receipt = client.receive_next();
      return receipt && receipt->outcome == sync::Outcome::accepted && receipt->exchange.arrival_window == 0;
    }));
  }
}

}  // namespace
}  // namespace shardclock::test
