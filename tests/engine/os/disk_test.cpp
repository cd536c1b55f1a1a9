#include <gmock/gmock.h>

#include "tests/support/fake_disk.h"

namespace shardclock::test {
namespace {

using testing::AnyOf;
using testing::HasSubstr;

// It holds "first" as `file`, and has filled since.
FakeDisk filled_disk() {
  FakeDisk disk;
  disk.can_reserve = true;
  disk.replace("file", "first");
  disk.full = true;
  return disk;
}

// Says whether it got to the end.
bool replace_until_step(FakeDisk& disk, int step, const std::string& bytes) {
  disk.steps_until_cut = step;
  try {
    disk.replace("file", bytes);
    return true;
  } catch (const PowerCut&) {
    return false;
  }
}

TEST(FullDisk, ReplaceGoesOnAndSaysThatSpaceIsLacking) {
  FakeDisk disk = filled_disk();
  EXPECT_EQ(disk.take_lack_of_space(), "");
  for (const char* bytes : {"second", "third", "fourth"}) {
    disk.replace("file", bytes);
    disk.lose_power(false);
    EXPECT_EQ(disk.read("file"), bytes);
    EXPECT_THAT(disk.take_lack_of_space(), HasSubstr("No space left"));
  }
  disk.full = false;
  disk.replace("file", "fifth");
  EXPECT_EQ(disk.take_lack_of_space(), "");
}

TEST(FullDisk, AFileWithNoSpareFailsForLackOfSpace) {
  EXPECT_THAT([] { filled_disk().replace("other", "bytes"); },
              testing::ThrowsMessage<SystemError>(HasSubstr("No space left")));
}

// A killed daemon leaves names that are not durable yet, and the next one must not rely on them.
TEST(FullDisk, AKillAtAnyStepAndThenAPowerCutAtAnyStepLeaveAWholeFile) {
  constexpr int kMoreThanAllSteps = 20;
  for (int kill = 0; kill <= kMoreThanAllSteps; ++kill) {
    for (int cut = 0; cut <= kMoreThanAllSteps; ++cut) {
      for (const bool names_survive : {false, true}) {
        FakeDisk disk = filled_disk();
        const char* durable = replace_until_step(disk, kill, "second") ? "second" : "first";
        const bool finished = replace_until_step(disk, cut, "the third");
        ASSERT_TRUE(finished || cut < kMoreThanAllSteps);
        disk.lose_power(names_survive);
        const std::string found = disk.read("file").value();
        ASSERT_THAT(found, AnyOf(durable, "second", "the third")) << kill << " " << cut;
        ASSERT_TRUE(!finished || found == "the third");
      }
    }
  }
}

}  // namespace
}  // namespace shardclock::test
