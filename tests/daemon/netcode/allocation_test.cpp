#include <gtest/gtest.h>
#include <shardclock/shardclock.hpp>

#include <cstdlib>
#include <random>

#include "tests/support/daemon.h"

namespace {

thread_local int allocations = 0;

}  // namespace

void* operator new(size_t size) {
  ++allocations;
  void* memory = std::malloc(size);
  return memory != nullptr ? memory : throw std::bad_alloc();
}
void* operator new(size_t size, const std::nothrow_t&) noexcept {
  ++allocations;
  return std::malloc(size);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t) noexcept { std::free(memory); }

namespace shardclock::test {
namespace {

TEST(GameServer, NothingThatAPlayerSendsAllocates) {
  const Daemon daemon;
  const reader clock(daemon.run_dir());
  const Bytes request = native_request(1);
  allocations = 0;
  responder zone(clock);
  referee judge;
  pacer pace(stream::snapshots);
  EXPECT_GE(std::exchange(allocations, 0), 3) << "making them went uncounted";
  std::mt19937_64 random(1);
  for (int frame = 0; frame < 50'000; ++frame) {
    const shard_time now = shard_time() + frame * std::chrono::milliseconds(30);
    const shard_time sent = now - duration(random() >> (1 + random() % 63));
    zone.respond(request.data(), request.size() - frame % 2, zone.arrival(std::chrono::system_clock::now()));
    judge.judge(sent, now, sent, frame % 3 == 0);
    pace.sample(sent, now, now);
    pace.time(now);
  }
  EXPECT_EQ(allocations, 0);
}

}  // namespace
}  // namespace shardclock::test
