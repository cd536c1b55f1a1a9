// A timeline that replaces another refuses that one's keys.
#include "engine/keys/key_history.h"

#include "tests/daemon/ops/operator.h"

namespace shardclock::test {
namespace {

class RetiredKeys : public Keyed {
 protected:
  void stop_and_run(const Words& command) {
    daemon_.process().stop();
    const Outcome outcome = shardclock(command + daemon_.directories());
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }
  // Why the key file is refused; empty if it is not.
  std::string refusal(const std::string& key_file) const {
    return shardclock(Words{"serve", "--check", "--key-file", key_file} + daemon_.directories()).err;
  }
  std::string new_key_file(const std::string& name) const {
    create_key_file(home_ / name, {random_key(1)});
    return home_ / name;
  }
  // As release 0.1.0 leaves its state directory.
  void stop_without_history() {
    daemon_.process().stop();
    ASSERT_TRUE(std::filesystem::remove(history_));
    // Files are stamped by a clock that can be a tick behind.
    std::filesystem::last_write_time(daemon_.state_dir() + "/timeline", std::chrono::file_clock::now());
  }

  Daemon daemon_{{"--key-file", keys_}};
  const std::string history_ = daemon_.state_dir() + "/" + KeyHistory::kFileName;
};

TEST_F(RetiredKeys, ANewTimelineRefusesTheOldKeyUnderAnyIdAtAStartAndAtAReload) {
  stop_and_run({"new-timeline"});
  EXPECT_THAT(
      [&] {
        daemon_.start({"--key-file", keys_});
      },
      testing::ThrowsMessage<std::runtime_error>(HasSubstr("key 1 served an earlier timeline")));

  const std::string fresh = new_key_file("fresh.key");
  daemon_.start({"--key-file", fresh});
  replace_key_file(fresh, {read_cluster_keys(fresh)[0], {9, read_cluster_keys(keys_)[0].key}});
  reload(daemon_);
  EXPECT_THAT(daemon_.log(), HasSubstr("stay in force: key 9 served an earlier timeline"));
}

TEST_F(RetiredKeys, EveryKeyOfEveryEarlierTimelineStaysRetired) {
  std::filesystem::copy(keys_, home_ / "first.key");
  replace_key_file(keys_, {random_key(2)});
  reload(daemon_);
  daemon_.process().signal(SIGKILL);
  stop_and_run({"new-timeline"});
  const std::string third = new_key_file("third.key");
  daemon_.start({"--key-file", third});
  stop_and_run({"new-timeline"});
  for (const std::string& file : {home_ / "first.key", keys_, third}) {
    EXPECT_THAT(refusal(file), HasSubstr("served an earlier timeline")) << file;
  }
}

TEST_F(RetiredKeys, RejoiningRetiresNothing) {
  stop_and_run({"rejoin"});
  EXPECT_EQ(refusal(keys_), "");
}

TEST_F(RetiredKeys, WithNoHistoryOnlyKeysMadeSinceTheLastRecordAreTaken) {
  write_file(home_ / "undated.key", format_key(kClusterKeyKind, random_key(1)));
  std::filesystem::permissions(home_ / "undated.key", std::filesystem::perms::owner_read);
  stop_without_history();
  ASSERT_EQ(shardclock(Words{"new-timeline"} + daemon_.directories()).status, 0);
  EXPECT_THAT(refusal(home_ / "undated.key"), HasSubstr("may have served"));
  ASSERT_EQ(shardclock({"rotate", "add", keys_}).status, 0);
  EXPECT_THAT(refusal(keys_), HasSubstr("key 1 may have served"));
  EXPECT_EQ(refusal(new_key_file("fresh.key")), "");
  daemon_.start();
}

TEST_F(RetiredKeys, WithNoHistoryTheOperatorCanNameTheOldKeys) {
  const std::string early = new_key_file("early.key");
  stop_without_history();
  ASSERT_EQ(shardclock(Words{"new-timeline", "--key-file", keys_} + daemon_.directories()).status, 0);
  EXPECT_THAT(refusal(keys_), HasSubstr("served an earlier timeline"));
  EXPECT_EQ(refusal(early), "");
}

TEST_F(RetiredKeys, AHistoryThatCannotBeWrittenStopsNoRotationAndIsWrittenLater) {
  daemon_.process().stop();
  std::filesystem::create_directory(history_ + ".new");
  daemon_.start({"--key-file", keys_});
  replace_key_file(keys_, {random_key(2)});
  reload(daemon_);
  EXPECT_THAT(daemon_.log(), AllOf(HasSubstr("the key history is not up to date"), HasSubstr("key 2 signs")));
  std::filesystem::remove(history_ + ".new");
  stop_and_run({"new-timeline"});
  EXPECT_THAT(refusal(keys_), HasSubstr("key 2 served an earlier timeline"));
}

TEST_F(RetiredKeys, ADamagedHistoryIsNamedWithItsLine) {
  daemon_.process().stop();
  write_file(history_, "# a comment\r\nretired 12\r\n");
  EXPECT_THAT(refusal(keys_), HasSubstr(history_ + ", line 2: it is damaged"));
}

}  // namespace
}  // namespace shardclock::test
