#include "net/http/admission.h"

#include <gtest/gtest.h>

#include <list>
#include <random>

#include "tests/support/process.h"

namespace shardclock::test {
namespace {

class Admit : public testing::Test {
 protected:
  static constexpr size_t kWebSockets = 160, kRequests = 10, kPerNetwork = 50;

  struct Client : Admission::Entry {
    explicit Client(Admission& owner) : admission(owner) { admission.connect(*this); }
    ~Client() override { admission.leave(*this); }
    void evicted() override { open = false; }

    Admission& admission;
    bool open = true;
  };

  Client& silent_websocket(uint32_t address) {
    Client& client = clients.emplace_back(admission);
    admission.begin_request(client);
    client.open = admission.upgrade(client, Source::ipv4(address << 8), now);
    if (!client.open) admission.leave(client);
    return client;
  }
  Client& player(uint32_t address) {
    Client& client = silent_websocket(address);
    if (client.open) admission.answer(client, now);
    return client;
  }
  void fill_with_players() {
    for (uint32_t address = 1; address <= kWebSockets; ++address) player(address);
  }
  size_t open() const { return std::ranges::count_if(clients, &Client::open); }

  HostTime now{kHour};
  Admission admission{{kWebSockets, kRequests}, kPerNetwork};
  std::list<Client> clients;
};

TEST_F(Admit, IdlenessCountsFromTheLastAnswerAndSurvivesAHandOver) {
  const HostTime start = now;
  Client &busy = player(1), &silent = silent_websocket(2), &upgraded = player(3);
  struct : Admission::Entry {
    void evicted() override { open = false; }
    bool open = true;
  } heir;
  admission.hand_over(upgraded, heir);
  admission.answer(busy, start + kSecond);
  EXPECT_EQ(admission.evict_idle(start - 1), start);
  EXPECT_EQ(admission.evict_idle(start), start + kSecond);
  EXPECT_TRUE(busy.open && !silent.open && !heir.open);
  EXPECT_EQ(admission.counters().open.get(), 1);
  EXPECT_EQ(admission.evict_idle(start + kSecond), std::nullopt);
}

TEST_F(Admit, ConnectionsThatAreNotWebSocketsBorrowRoomButNeverTakeAPlayers) {
  for (int i = 0; i < 1000; ++i) clients.emplace_back(admission);
  EXPECT_EQ(open(), kWebSockets + kRequests);
  std::vector<Client*> players;
  for (uint32_t address = 1; address <= kWebSockets; ++address) players.push_back(&player(address));
  for (int i = 0; i < 1000; ++i) admission.begin_request(clients.emplace_back(admission));
  EXPECT_TRUE(std::ranges::all_of(players, &Client::open));
}

TEST_F(Admit, PlayersReplaceSilentWebSocketsFromAnyNumberOfNetworks) {
  for (uint32_t i = 0; i < 1000; ++i) silent_websocket(1000 + i);
  const Client& slow_to_ping = silent_websocket(1);
  for (uint32_t address = 2; address < 100; ++address) EXPECT_TRUE(player(address).open);
  EXPECT_TRUE(slow_to_ping.open);
}

TEST_F(Admit, AServerFullOfPlayersRefusesANewcomerUntilOneFallsQuiet) {
  fill_with_players();
  Client &first = clients.front(), &second = *std::next(clients.begin());
  now += Admission::kQuietAfter - 1;
  admission.answer(first, now);
  EXPECT_FALSE(player(1000).open);
  now += 1;
  EXPECT_TRUE(player(1000).open);
  EXPECT_TRUE(first.open);
  EXPECT_FALSE(second.open);
}

TEST_F(Admit, NetworksThatFillItWithPingsYieldToOthersAndCannotTakeItBack) {
  for (uint32_t i = 0; i < kWebSockets; ++i) player(1 + i % 4);
  std::vector<Client*> others;
  for (uint32_t address = 100; address < 200; ++address) others.push_back(&player(address));
  for (uint32_t i = 0; i < 1000; ++i) player(1 + i % 4);
  EXPECT_TRUE(std::ranges::all_of(others, &Client::open));
}

TEST_F(Admit, AFullNetworkMakesRoomOnlyFromItsOwnUselessConnections) {
  const Client &elsewhere = silent_websocket(2), &neighbour = silent_websocket(1);
  for (size_t i = 0; i < kPerNetwork; ++i) EXPECT_TRUE(player(1).open);
  EXPECT_FALSE(neighbour.open);
  EXPECT_FALSE(player(1).open);
  EXPECT_TRUE(elsewhere.open);
}

TEST_F(Admit, ALowerCapacityStopsGrowth) {
  for (uint32_t i = 0; i < 100; ++i) silent_websocket(1 + i);
  admission.set_capacity({10, 1});
  for (uint32_t i = 0; i < 1000; ++i) silent_websocket(1 + i);
  EXPECT_EQ(open(), 100);
}

TEST_F(Admit, NoOrderOfEventsPassesTheCapacityOrLosesCount) {
  std::mt19937 random(1);
  for (int step = 0; step < 20'000; ++step, now += 20 * kMillisecond) {
    const uint32_t address = 1 + random() % 8;
    switch (random() % 5) {
      case 0: clients.emplace_back(admission); break;
      case 1: admission.begin_request(clients.emplace_back(admission)); break;
      case 2: silent_websocket(address); break;
      case 3: player(address); break;
      default:
        if (!clients.empty()) clients.erase(std::next(clients.begin(), static_cast<int>(random() % clients.size())));
    }
    clients.remove_if([](const Client& client) { return !client.open; });
    ASSERT_EQ(admission.counters().open.get(), clients.size());
    ASSERT_LE(clients.size(), kWebSockets + kRequests);
  }
}

TEST(Budget, ACutCapacityKeepsRoomForRequests) {
  const Capacity full{50'000, 1'000}, admin{0, 64};
  EXPECT_EQ(full.within(60'000).websockets, 50'000);
  EXPECT_EQ(full.within(50'500).websockets, 49'500);
  EXPECT_EQ(full.within(160).websockets, 150);
  EXPECT_EQ(full.within(160).requests, 10);
  EXPECT_EQ(admin.within(9).requests, 9);
  EXPECT_EQ(admin.within(9).websockets, 0);
  EXPECT_EQ(admin.within(0).requests, 1);
}

TEST(Budget, TheLowestLimitAboveAControlGroupCounts) {
  const TempDir home;
  const auto limit = [&](const std::string& membership) {
    write_file(home / "cgroup", membership);
    return cgroup_memory_limit(home / "cgroup", home / "fs");
  };
  std::filesystem::create_directories(home / "fs/pod/container");
  std::filesystem::create_directories(home / "fs/memory");
  write_file(home / "fs/pod/memory.max", "1000\n");
  write_file(home / "fs/pod/container/memory.max", "max\n");
  write_file(home / "fs/memory/memory.limit_in_bytes", "500\n");
  EXPECT_EQ(limit("0::/pod/container\n"), 1000);
  EXPECT_EQ(limit("0::/\n"), UINT64_MAX);
  EXPECT_EQ(limit("5:cpu,cpuacct:/docker/a\n4:memory:/docker/a\n"), 500);
}

}  // namespace
}  // namespace shardclock::test
