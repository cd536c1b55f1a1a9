// For tests of real daemons in a cluster.
#pragma once

#include <gmock/gmock.h>

#include <sstream>

#include "engine/timeline/resume.h"
#include "tests/support/daemon.h"

namespace shardclock::test {

class KeyFile {
 public:
  KeyFile() { shardclock({"keygen", home_ / "key"}); }
  std::string path() const { return home_ / "key"; }
  Words option() const { return {"--key-file", path()}; }

 private:
  TempDir home_;
};

inline bool becomes(const Daemon& daemon, State state) {
  return eventually([&] { return daemon.now().facts.state == state; });
}

inline bool logs(const Daemon& daemon, const std::string& text) {
  return eventually([&] { return daemon.log().find(text) != std::string::npos; });
}

inline bool stats_show(const Daemon& daemon, const std::string& text, const Words& options = {}) {
  return eventually([&] {
    return shardclock(Words{"stats", "--run-dir", daemon.run_dir()} + options).out.find(text) != std::string::npos;
  });
}

inline Outcome command(const Daemon& daemon, const Words& words) {
  return shardclock(words + Words{"--run-dir", daemon.run_dir()});
}

// What `top` shows, with every run of spaces and line ends as one space.
inline std::string top_of(const Daemon& daemon) {
  std::istringstream screen(command(daemon, {"top", "--interval", "10ms"}).out);
  std::string text;
  for (std::string word; screen >> word;) text += word + " ";
  return text;
}

inline bool has_members(const Daemon& daemon, uint32_t count) {
  return eventually([&] { return daemon.stats().cluster.members == count; });
}

inline std::string record_path(const Daemon& daemon) { return daemon.state_dir() + "/" + kRecordName; }

// What a reboot leaves: no run directory, and a record from another boot.
inline void power_off(Daemon& daemon) {
  daemon.process().stop(SIGKILL);
  std::filesystem::remove_all(daemon.run_dir());
  Record record = decode_record(read_file(record_path(daemon)));
  record.boot.fill('0');
  write_file(record_path(daemon), encode_record(record));
}

// The hosts share a crystal, so the root's time at the follower's reading lies between two readings of the root.
inline void expect_bound_holds(const Daemon& follower, const Daemon& root) {
  const Reading before = root.now(), reading = follower.now(), after = root.now();
  ASSERT_TRUE(reading.has_time());
  EXPECT_EQ(reading.facts.timeline, before.facts.timeline);
  if (rank_of(reading.facts) != rank_of(before.facts) || rank_of(reading.facts) != rank_of(after.facts)) return;
  EXPECT_LE(reading.earliest().ns, after.latest().ns);
  EXPECT_GE(reading.latest().ns, before.earliest().ns);
}

}  // namespace shardclock::test
