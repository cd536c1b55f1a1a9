// The real client, responder and referee, joined by a simulated link. The tests and the benchmark share it.
#pragma once

#include <shardclock/client.hpp>
#include <shardclock/referee.hpp>

#include <deque>
#include <functional>
#include <random>

#include "engine/netcode/player_responder.h"

namespace shardclock::test {

class SimulatedPlayer {
 public:
  static constexpr Nanos kFrame = kSecond / 30, kSnapshotInterval = 50 * kMillisecond;
  static constexpr uint64_t kInputsPerShot = 90;
  using Delay = std::function<double(double second)>;  // In milliseconds.

  struct Input {
    std::optional<shard_time> claimed;
    std::optional<shard_time> echo;
    bool shot = false;
    Nanos held = 0;                    // How long the player keeps it back.
    std::optional<shard_time> honest;  // What the client said.
  };

  SimulatedPlayer(uint64_t seed, Delay up, Delay down)
      : random_(seed), up_(std::move(up)), down_(std::move(down)), client_({.seed = {seed, 1}}) {}

  double local_rate = 1;
  Nanos shard_start = 1000 * kSecond;  // Adding to it steps shard time.
  Nanos host_error = 0;                // Of the zone's clock.
  ClockFacts facts{.timeline = 7, .root = 1, .term = 1, .state = State::synced, .stratum = 10};
  bool answers_pings = true;
  std::function<void(Input&)> cheat;
  std::function<void(const Input&, shard_time arrived, const judgement&)> on_judgement;

  Nanos elapsed() const { return elapsed_; }
  duration allowance() const { return referee_.allowance(); }

  void play(Nanos length) {
    for (const Nanos end = elapsed_ + length; elapsed_ < end;) {
      pass(kFrame);
      frame();
    }
  }
  // The game does not run. On some devices the local clock does not either.
  void sleep(Nanos length, bool clock_stops) {
    const double before = local_;
    pass(length);
    if (clock_stops) local_ = before;
  }
  // Packets wait, both ways, and then come in a burst.
  void stall(Nanos length) { stalled_until_ = elapsed_ + length; }
  void move_local_clock(Nanos by) { local_ += static_cast<double>(by); }
  void hand_off() {
    const std::vector<uint8_t> state = referee_.save();
    referee_ = referee();
    referee_.restore(state.data(), state.size());
  }

 private:
  using Packet = std::array<uint8_t, SHARDCLOCK_PACKET_SIZE>;
  template <class Message>
  using Queue = std::deque<std::pair<Nanos, Message>>;  // With their arrival times, in order.

  host_time local(Nanos ago = 0) const { return host_time(duration(static_cast<Nanos>(local_) - ago)); }
  shard_time zone_time(Nanos at) const { return shard_time(duration(shard_start + host_error + at)); }

  template <class Message>
  void send(Queue<Message>& queue, const Delay& delay, Nanos at, const Message& message) {
    const auto takes = static_cast<Nanos>(delay(static_cast<double>(at) / kSecond) * kMillisecond);
    queue.emplace_back(std::max(std::max(at, stalled_until_) + takes, queue.empty() ? 0 : queue.back().first), message);
  }
  template <class Message, class Take>
  void deliver(Queue<Message>& queue, Take take) {
    for (; !queue.empty() && queue.front().first <= elapsed_; queue.pop_front()) {
      take(queue.front().first, queue.front().second);
    }
  }

  // The zone's side.
  void pass(Nanos length) {
    elapsed_ += length;
    local_ += static_cast<double>(length) * local_rate;
    for (; next_snapshot_ <= elapsed_; next_snapshot_ += kSnapshotInterval) {
      send(snapshots_, down_, next_snapshot_, zone_time(next_snapshot_));
    }
    deliver(requests_, [&](Nanos at, Packet packet) {
      const ShardTime now(to_ns(zone_time(at)));
      responder_.respond(packet, now, now, facts, packet.data());
      if (answers_pings) send(replies_, down_, at, packet);
    });
    deliver(inputs_, [&](Nanos at, const Input& input) {
      on_judgement(input, zone_time(at), referee_.judge(input.claimed, zone_time(at), input.echo, input.shot));
    });
  }

  // The player's side. What came during a sleep seems to have come in the last frame.
  void frame() {
    deliver(replies_, [&](Nanos at, const Packet& reply) {
      const double ago = static_cast<double>(std::min(elapsed_ - at, kFrame)) * local_rate;
      client_.receive(reply.data(), reply.size(), local(static_cast<Nanos>(ago)));
    });
    deliver(snapshots_, [&](Nanos, shard_time sent) { client_.saw_server_time(echo_.emplace(sent)); });
    while (const auto request = client_.poll(local())) send(requests_, up_, elapsed_, request->bytes);
    const std::optional<shard_time> stamp = client_.input_stamp(local());
    Input input{.claimed = stamp, .echo = echo_, .shot = random_() % kInputsPerShot == 0, .honest = stamp};
    if (cheat && stamp) cheat(input);
    send(inputs_, up_, elapsed_ + input.held, input);
  }

  std::mt19937_64 random_;
  Delay up_;
  Delay down_;
  client client_;
  netcode::PlayerResponder responder_;
  referee referee_;
  Nanos elapsed_ = 0;
  double local_ = 77e9;
  Nanos stalled_until_ = 0;
  Nanos next_snapshot_ = 0;
  std::optional<shard_time> echo_;
  Queue<Packet> requests_;
  Queue<Packet> replies_;
  Queue<shard_time> snapshots_;
  Queue<Input> inputs_;
};

// One thing that happens to honest players, chosen by `random`.
inline void make_trouble(SimulatedPlayer& player, std::mt19937_64& random) {
  // From `least` up to 2^doublings times that, each magnitude as often.
  const auto any_length = [&](Nanos least, uint64_t doublings) {
    const Nanos from = least << (random() % doublings);
    return from + static_cast<Nanos>(random() % from);
  };
  switch (random() % 7) {
    case 0: return player.sleep(any_length(20 * kMillisecond, 12), true);
    case 1: return player.sleep(any_length(20 * kMillisecond, 12), false);
    case 2: return player.stall(any_length(100 * kMillisecond, 7));
    case 3: player.shard_start += any_length(kMillisecond, 14); return;
    case 4: player.shard_start += any_length(10 * kSecond, 18); return;
    case 5:  // A failover: no answers for a while, and then a new root.
      player.answers_pings = false;
      player.play(any_length(500 * kMillisecond, 5));
      player.answers_pings = true;
      ++player.facts.root;
      ++player.facts.term;
      return;
    default:  // A handoff, to a host whose clock is anywhere within its bound.
      player.facts.error = kMillisecond;
      player.host_error = static_cast<Nanos>(random() % (2 * kMillisecond)) - kMillisecond;
      player.hand_off();
  }
}

}  // namespace shardclock::test
