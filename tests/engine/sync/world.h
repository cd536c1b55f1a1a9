// A client, driven through the C API, with simulated servers, links and local clock. Only true time is real here.
#pragma once

#include <gtest/gtest.h>
#include <shardclock/client.h>

#include <cmath>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <utility>
#include <vector>

#include "engine/wire/native.h"

namespace shardclock::test {

inline constexpr Nanos kMs = kMillisecond;
using Packet = std::array<uint8_t, native::kSize>;

struct FakeServer {
  ClockFacts facts{.timeline = 7, .root = 1, .state = State::synced, .stratum = 10};
  Session session;
  Nanos lie = 0;  // Added to its stamps.
  bool reachable = true;
  Nanos up = 10 * kMs;
  Nanos down = 10 * kMs;
  Nanos hold = 0;    // From a request's arrival to its reply, as in a game server that answers once a tick.
  Nanos jitter = 0;  // The mean of an exponential queue in each direction.

  Packet reply_to(const Packet& request, Nanos t2, Nanos t3) const {
    Packet reply{};
    native::write_reply(reply.data(), load<uint64_t>(&request[native::kNonceAt]), ShardTime(t2 + lie),
                        ShardTime(t3 + lie), facts, session);
    return reply;
  }
};

// What the game tells the client of a reply's arrival, when its next frame hands the reply over.
enum class Stamping : uint8_t { true_arrival, frame_time, since_last_frame };

class World {
 public:
  explicit World(shardclock_client_config config = {}, uint64_t seed = 1) : random_(seed) {
    config.seed[0] = seed;
    client_.reset(shardclock_client_create(&config));
    servers.resize(std::max(1U, config.servers));
  }

  std::vector<FakeServer> servers;
  Nanos shard_start = 1000 * kSecond;
  double local_rate = 1;
  Nanos local_step = 1;  // The local clock is rounded down to this.
  Nanos frame = kSecond / 60;
  Stamping stamping = Stamping::true_arrival;
  std::function<void()> before_request;
  std::vector<Nanos> requests;  // When each was sent.

  shardclock_client* client() const { return client_.get(); }
  FakeServer& server() { return servers[0]; }
  Nanos truth() const { return shard_start + elapsed_; }
  Nanos local() const { return (kLocalStart + static_cast<Nanos>(local_)) / local_step * local_step; }
  Nanos error() const { return read().shard_ns - truth(); }

  shardclock_client_reading read() const {
    shardclock_client_reading reading;
    shardclock_client_read(client(), local(), &reading);
    return reading;
  }

  shardclock_server_status status(uint32_t server) const {
    shardclock_server_status status{};
    shardclock_client_server(client(), server, &status);
    return status;
  }

  // Plays frames, and calls `check` after each.
  void run(Nanos length, const std::function<void()>& check = {}) {
    for (const Nanos end = elapsed_ + length; elapsed_ < end;) {
      send_due();
      wait(std::min(end - elapsed_, frame));
      deliver();
      if (check) check();
      if (testing::Test::HasFatalFailure()) return;
    }
  }

  // Also checks every frame: the bound holds the truth and the time shown, which runs at 0.5 to 1.5 between steps.
  void run_soundly(Nanos length) {
    shardclock_client_reading before = read();
    Nanos before_local = local();
    run(length, [&] {
      const shardclock_client_reading now = read();
      const Nanos passed = local() - std::exchange(before_local, local());
      const shardclock_client_reading last = std::exchange(before, now);
      if (now.state == SHARDCLOCK_UNSYNCED) return;
      ASSERT_LE(now.earliest_ns, std::min(truth(), now.shard_ns)) << "at " << elapsed_;
      ASSERT_GE(now.latest_ns, std::max(truth(), now.shard_ns)) << "at " << elapsed_;
      if (last.state == SHARDCLOCK_UNSYNCED || last.steps != now.steps) return;
      ASSERT_NEAR(now.shard_ns - last.shard_ns, passed, passed / 2.0) << "at " << elapsed_;
    });
  }

  bool in_bound() const {
    const shardclock_client_reading now = read();
    return now.state == SHARDCLOCK_UNSYNCED || (now.earliest_ns <= truth() && truth() <= now.latest_ns);
  }

  // The time passes, and the local clock does not count it.
  void sleep(Nanos length) { elapsed_ += length; }

  void run_until_a_reply() {
    const uint64_t accepted = shardclock_client_count(client(), SHARDCLOCK_ACCEPTED);
    for (int i = 0; i < 20'000 && shardclock_client_count(client(), SHARDCLOCK_ACCEPTED) == accepted; ++i) run(kMs);
  }

  // The three parts of a frame, for tests that take them in another order.
  void send_due() {
    Packet packet{};
    for (int32_t index = 0; (index = shardclock_client_poll(client(), local(), packet.data())) >= 0;) {
      requests.push_back(elapsed_);
      if (before_request) before_request();
      const FakeServer& to = servers.at(index);
      const Nanos up = to.up + queue(to.jitter), down = to.down + queue(to.jitter);
      const Nanos t2 = truth() + up;
      if (to.reachable) replies_.emplace(elapsed_ + up + to.hold + down, to.reply_to(packet, t2, t2 + to.hold));
    }
  }

  void wait(Nanos length) {
    const Nanos end = elapsed_ + length, began = local();
    for (; !replies_.empty() && replies_.begin()->first <= end; replies_.erase(replies_.begin())) {
      idle(std::max<Nanos>(0, replies_.begin()->first - elapsed_));
      arrived_.push_back({replies_.begin()->second, began, local()});
    }
    idle(end - elapsed_);
  }

  void deliver() {
    for (const auto& [packet, frame_began, at] : std::exchange(arrived_, {})) {
      if (stamping == Stamping::since_last_frame) {
        shardclock_client_receive_between(client(), packet.data(), packet.size(), frame_began, local());
      } else {
        shardclock_client_receive(client(), packet.data(), packet.size(),
                                  stamping == Stamping::frame_time ? local() : at);
      }
    }
  }

  // Time passes and the game does nothing.
  void idle(Nanos length) {
    elapsed_ += length;
    local_ += static_cast<double>(length) * local_rate;
  }
  void move_local_clock(Nanos by) { local_ += static_cast<double>(by); }

  // The request that is due, which the caller delivers.
  Packet request() {
    Packet packet{};
    EXPECT_GE(shardclock_client_poll(client(), local(), packet.data()), 0);
    return packet;
  }
  Packet next_request() {
    idle(std::max<Nanos>(0, shardclock_client_next_poll(client()) - local()));
    return request();
  }
  shardclock_outcome receive(const Packet& reply) {
    return shardclock_client_receive(client(), reply.data(), reply.size(), local());
  }

 private:
  struct Arrived {
    Packet packet;
    Nanos frame_began;
    Nanos at;
  };

  static constexpr Nanos kLocalStart = 77 * kSecond;

  // Not std::exponential_distribution, whose numbers differ between standard libraries.
  Nanos queue(Nanos mean) {
    return static_cast<Nanos>(-std::log(static_cast<double>((random_() >> 11) + 1) * 0x1p-53) *
                              static_cast<double>(mean));
  }

  std::unique_ptr<shardclock_client, void (*)(shardclock_client*)> client_{nullptr, shardclock_client_destroy};
  std::mt19937_64 random_;
  std::multimap<Nanos, Packet> replies_;
  std::vector<Arrived> arrived_;
  Nanos elapsed_ = 0;
  double local_ = 0;
};

}  // namespace shardclock::test
