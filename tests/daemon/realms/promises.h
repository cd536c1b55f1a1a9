// What a realm of three members promises of its game clocks, under --follow and --etcd alike.
#pragma once

#include <future>

#include "engine/wire/ntp.h"
#include "tests/daemon/realms/realm.h"

namespace shardclock::test {

// A pause, a resume, and rates of 0.1 and 10, a second apart. It is worked out here, and not by the library.
struct Schedule {
  ShardTime first;
  int64_t first_reading = 0;

  int64_t reading_at(shard_time time) const {
    const Nanos since = to_ns(time) - first.ns;
    const auto spent = [&](int second) { return std::clamp<Nanos>(since - second * kSecond, 0, kSecond); };
    return first_reading + std::min<Nanos>(since, 0) + spent(1) + spent(2) / 10 +
           std::max<Nanos>(since - 3 * kSecond, 0) * 10;
  }
};

inline void expect_all_to_turn_together(Realm& realm) {
  const Daemon& follower = realm.follower();
  order(follower, {"clock", "create", "world"});
  std::vector<named_clock> clocks;
  std::vector<uint64_t> steps;
  for (const Daemon& member : realm.members) {
    ASSERT_TRUE(eventually([&] { return read_clock(member, "world").value_or(game_reading{}).time > game_time(); }));
    clocks.emplace_back(reader(member.run_dir()), "world");
    steps.push_back(member.stats().cluster.steps);
  }
  Player player(follower);
  ASSERT_TRUE(player.play_until([&] { return player.read().has_value(); }));
  const uint32_t player_steps = player.read()->steps;

  // Far enough ahead that even a busy machine hears in time.
  constexpr Nanos kLead = 8 * kSecond;
  const game_reading before = clocks[0].read().value();
  const Schedule schedule{ShardTime(to_ns(before.shard) + kLead), to_ns(before.time) + kLead};
  auto operator_done = std::async(std::launch::async, [&] {
    ShardTime at = schedule.first;
    for (const Words& change : {Words{"pause", "world"}, Words{"resume", "world"}, Words{"rate", "world", "0.1"},
                                Words{"rate", "world", "10"}}) {
      order(follower, Words{"clock"} + change + Words{"--at", std::to_string(at.ns)});
      at += kSecond;
    }
  });

  uint64_t sent = 0;
  game_time shown;
  const auto frame = [&] {
    for (const named_clock& clock : clocks) {
      const std::optional<game_reading> reading = clock.read();
      EXPECT_TRUE(reading && !reading->holding);
      if (!reading) continue;
      EXPECT_EQ(to_ns(reading->time), schedule.reading_at(reading->shard));
    }
    if (const uint64_t revision = clocks[0].revision(); std::exchange(sent, revision) != revision) {
      player.tell(clocks[0].bytes().value());
    }
    const shard_time time = player.read().value().time;
    if (const std::optional<game_time> reading = player.world.read(time)) {
      EXPECT_EQ(to_ns(*reading), schedule.reading_at(time));
      EXPECT_GE(*reading, std::exchange(shown, *reading));
    }
    return testing::Test::HasFailure() || to_ns(shown) > schedule.first_reading + 5 * kSecond;
  };
  EXPECT_TRUE(player.play_until(frame));
  operator_done.get();

  EXPECT_EQ(player.read()->steps, player_steps);
  for (size_t i = 0; const Daemon& member : realm.members) {
    EXPECT_EQ(clocks[i].bytes(), player.world.clock()->bytes());
    EXPECT_EQ(member.stats().cluster.steps, steps[i++]);
  }
}

// Pauses a clock of each kind, and then checks their readings on every member that runs.
class PausedClocks {
 public:
  explicit PausedClocks(Realm& realm) : realm_(realm) {
    const Daemon& root = realm.root();
    for (const std::string name : {"count", "skip"}) {
      order(root, {"clock", "create", name, "--downtime", name});
      order(root, {"clock", "pause", name, "--in", "3s"});
    }
    for (const std::string name : {"count", "skip"}) readings_[name] = wait_until_paused(root, name);
  }

  void expect_unmoved(const char* after) const {
    realm_.root();
    for (Daemon& member : realm_.members) {
      if (!member.process().running()) continue;
      for (const auto& [name, paused] : readings_) {
        EXPECT_EQ(wait_until_paused(member, name).to_stamp().text(), paused.to_stamp().text()) << name << " " << after;
      }
    }
  }

 private:
  Realm& realm_;
  std::map<std::string, game_reading> readings_;
};

// The root dies as soon as it has acknowledged a change. Returns it.
inline Daemon& kill_root_after_a_change(Realm& realm) {
  Daemon& root = realm.root();
  order(root, {"clock", "create", "last-words"});
  root.process().stop(SIGKILL);
  return root;
}

inline void expect_the_last_change(Realm& realm) {
  for (const Daemon& member : realm.members) {
    EXPECT_TRUE(eventually([&] { return read_clock(member, "last-words").has_value(); }));
  }
}

// What an NTP client is told: nothing, if the server says that it is unsynced.
inline std::optional<uint32_t> ntp_seconds(const Daemon& server) {
  const UdpSocket socket(server.address());
  socket.send(ntp_request(1));
  const Bytes reply = socket.receive().value();
  if (reply[0] >> 6 == ntp::kUnsyncedLeap && reply[ntp::kStratumAt] == 0) return std::nullopt;
  return __builtin_bswap32(load<uint32_t>(&reply[ntp::kTransmitAt]));
}

inline void expect_all_to_advance_a_week(Realm& realm) {
  constexpr duration kWeek = std::chrono::days(7);
  const Daemon& follower = realm.follower();
  Player player(follower);
  // Past its first burst of pings, so that it asks as seldom as it ever does.
  const host_time settled = Player::now() + std::chrono::seconds(6);
  ASSERT_TRUE(player.play_until([&] { return player.read() && Player::now() > settled; }));
  const reading before = reader(follower.run_dir()).read().value();
  const uint32_t ntp_before = ntp_seconds(follower).value();

  std::list<reader> readers;
  for (const Daemon& member : realm.members) readers.emplace_back(member.run_dir());
  std::vector<std::future<std::optional<shard_time>>> sleepers;
  for (reader& clock : readers) {
    sleepers.push_back(std::async(std::launch::async, [&] { return clock.sleep_until(before.time + kWeek); }));
  }

  const auto is_there = [&](shard_time time, wall_time utc) {
    EXPECT_LT(std::chrono::abs((utc - before.utc) - (time - before.time)), std::chrono::minutes(1));
    EXPECT_LT(time, before.time + kWeek + std::chrono::hours(1));
    return time >= before.time + kWeek;
  };
  host_time hosts_arrived;
  const auto all_are_there = [&] {
    for (const Daemon& member : realm.members)
      EXPECT_LT(ntp_seconds(member).value_or(ntp_before) - ntp_before + 60, 3600U);
    size_t there = 0;
    for (const reader& clock : readers) {
      const std::optional<reading> now = clock.read();
      there += now && is_there(now->time, now->utc) ? 1 : 0;
    }
    for (const auto& sleeper : sleepers) there += sleeper.wait_for(duration()) == std::future_status::ready ? 1 : 0;
    const client_reading seen = player.read().value();
    if (there < 2 * readers.size()) hosts_arrived = Player::now();
    return (is_there(seen.time, seen.utc.value()) && there == 2 * readers.size()) || testing::Test::HasFailure();
  };
  const host_time start = Player::now();
  Process command({built("shardclock"), "advance", "7d", "--run-dir", follower.run_dir()});
  EXPECT_TRUE(player.play_until(all_are_there));
  using Seconds = std::chrono::duration<double>;
  std::printf("Members and sleepers were there after %.2f s, and the player after %.2f s.\n",
              Seconds(hosts_arrived - start).count(), Seconds(Player::now() - start).count());
  EXPECT_EQ(command.wait().status, 0) << command.err();
  for (auto& sleeper : sleepers) EXPECT_GE(sleeper.get(), before.time + kWeek);
  for (const Daemon& member : realm.members) EXPECT_EQ(ntp_seconds(member), std::nullopt);

  for (Daemon& member : realm.members) power_off(member);
  for (Daemon& member : realm.members) realm.restart(member);
  realm.root();
  for (const Daemon& member : realm.members) {
    const reading now = reader(member.run_dir()).read().value();
    EXPECT_TRUE(is_there(now.time, now.utc));
    EXPECT_EQ(ntp_seconds(member), std::nullopt);
  }
}

}  // namespace shardclock::test
