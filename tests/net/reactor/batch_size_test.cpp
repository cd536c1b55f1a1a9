#include "net/reactor/batch_size.h"

#include <gtest/gtest.h>

namespace shardclock {
namespace {

void read_often(BatchSize& size, size_t backlog, int reads) {
  for (int i = 0; i < reads; ++i) size.note_backlog(backlog);
}

TEST(BatchSize, TheBacklogOfAStallIsAnsweredOneAtATime) {
  BatchSize size;
  read_often(size, 3, 1000);
  for (const size_t backlog : {256, 200, 140, 100, 70, 50, 35, 25}) {
    read_often(size, backlog, 4);
    EXPECT_EQ(size.get(), 1U);
  }
}

TEST(BatchSize, AnOverloadSoonGetsFullBatchesWhichEndWithIt) {
  BatchSize size;
  read_often(size, 64, 400);  // The most that recvmmsg reads at once.
  EXPECT_EQ(size.get(), Sender::kMaxBatch);
  read_often(size, 256, 10'000);
  EXPECT_EQ(size.get(), Sender::kMaxBatch);
  read_often(size, 3, 2000);
  EXPECT_EQ(size.get(), 1U);
}

}  // namespace
}  // namespace shardclock
