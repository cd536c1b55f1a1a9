#include "net/reactor/batch_size.h"

#include <gtest/gtest.h>

namespace shardclock {
namespace {

constexpr Nanos kPrompt = 50 * kMicrosecond;

void answer(BatchSize& size, int requests, Nanos wait) {
  for (int i = 0; i < requests; ++i) size.note_wait(wait);
}

TEST(BatchSize, TheBacklogOfAStallIsAnsweredOneAtATimeHoweverLongItWaited) {
  BatchSize size;
  for (const Nanos stall : {5 * kMillisecond, kSecond, kDay}) {
    answer(size, 100'000, kPrompt);
    answer(size, 5000, stall);
    EXPECT_EQ(size.get(), 1U);
  }
}

TEST(BatchSize, AnOverloadGetsBatchesBeforeTheSocketIsFullAndTheyEndWithIt) {
  BatchSize size;
  answer(size, 13'000, 20 * kMillisecond);
  EXPECT_EQ(size.get(), 2U);
  answer(size, 35'000, 20 * kMillisecond);
  EXPECT_EQ(size.get(), Sender::kMaxBatch);
  answer(size, 1'000'000, 20 * kMillisecond);
  answer(size, 50'000, kPrompt);
  EXPECT_EQ(size.get(), 1U);
}

}  // namespace
}  // namespace shardclock
