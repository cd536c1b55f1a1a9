// The client as a state machine: it has no socket, thread or clock, and allocates only when it is given its servers.
#pragma once

#include <span>

#include "engine/sync/input_stamper.h"
#include "engine/sync/poller.h"
#include "engine/sync/synced_clock.h"
#include "engine/sync/timeline_guard.h"
#include "engine/wire/native.h"

namespace shardclock::sync {

struct ClientOptions {
  size_t servers = 1;  // From 1 to kMaxServers.
  TrackerOptions tracker;
  Nanos burst_interval = 500 * kMillisecond;
  Nanos interval = 3 * kSecond;
  SipKey seed;  // Of nonces and jitter. Whoever knows it can forge replies that carry no MAC.
};

struct Request {
  size_t server = 0;
  std::array<uint8_t, native::kSize> bytes{};
};

struct Receipt {
  Outcome outcome = Outcome::malformed;
  // For an accepted reply.
  size_t server = 0;
  Exchange exchange;
};

class Client {
 public:
  struct Server {
    Poller poller;
    TimelineGuard timelines;
    ClockFacts facts;  // From its newest accepted reply.
    HostTime heard_at = kNever;
    uint64_t accepted = 0;
    uint32_t breaks = 0;
    bool unsynced = false;      // Its newest reply said so.
    bool outran_clock = false;  // It held its last request for longer than the local clock counted for the whole trip.
  };

  explicit Client(const ClientOptions& options);

  // A request that is due, to be sent at once. Call it until there is none.
  std::optional<Request> poll(HostTime now) {
    now = clamped(now);
    if (!is_uneventful(now)) return poll_in_any_case(now);
    count_poll(now);
    note_poll(now);
    return std::nullopt;
  }
  // When poll() will next have one.
  HostTime next_poll() const;
  // The reply came between the two times, which may be before the last poll. The nonce tells which server answered.
  Receipt receive(std::span<const uint8_t> bytes, HostTime earliest, HostTime latest);

  // Signs requests from now on, and takes only replies that are signed.
  void set_session(const Session& session);
  void hint(ShardTime time, TickRate tick_rate, HostTime now);
  // Starts again with so many new servers, from 1 to kMaxServers, and keeps the time.
  void replace_servers(size_t count);
  // For when the network has changed.
  void start_burst();
  void start_burst(size_t server) { servers_[server].poller.start_burst(); }
  // The true time may be this much earlier or later than the local clock has counted, as after a sleep. The bound
  // covers that until the servers have been asked again.
  void doubt_clock(Nanos earlier, Nanos later);
  // Both: the device may have slept for any length of time.
  void resync();

  // The time to claim for an input. Empty until the client has a time, or has seen a server's.
  std::optional<ShardTime> input_stamp(HostTime now);
  void saw_server_time(ShardTime time);

  // Needs clock().has_time().
  Shown read(HostTime now) const {
    Shown shown = clock_.read(now);
    if (has_unseen_jump(now)) shown.latest += Margin::kUnlimited;
    return shown;
  }
  const SyncedClock& clock() const { return clock_; }
  State state(HostTime now) const {
    if (!clock_.has_time()) return State::unsynced;
    const bool in_doubt = clock_.in_doubt() || clock_.was_read_backwards() || has_unseen_jump(now);
    return now <= synced_until_ && !in_doubt ? State::synced : State::holdover;
  }
  // The tick rate and the UTC offset, from a server that the vote agreed with.
  const ClockFacts& facts() const { return facts_; }
  // The median round trip to the nearest server that has not been voted out; 0 if there is none.
  Nanos rtt() const { return rtt_; }
  bool servers_disagree() const { return servers_disagree_; }
  const Session& session() const { return session_; }
  size_t server_count() const { return servers_.size(); }
  const Server& server(size_t index) const { return servers_[index]; }
  uint64_t count(Outcome outcome) const { return outcomes_[static_cast<size_t>(outcome)]; }

 private:
  // Nothing is due, and there is no sign of a fault: nearly every poll.
  bool is_uneventful(HostTime now) const {
    if (now < last_poll_ || snapshot_unchecked_ || !clock_.was_read_in_order(now)) return false;
    if (now == last_poll_ && polls_at_one_time_ + 1 >= most_polls_at_one_time_) return false;
    for (const Server& server : servers_) {
      if (server.poller.due() <= now) return false;
    }
    return true;
  }
  std::optional<Request> poll_in_any_case(HostTime now);
  void count_poll(HostTime now) { polls_at_one_time_ = now == last_poll_ ? polls_at_one_time_ + 1 : 1; }
  void note_poll(HostTime now) {
    last_poll_ = now;
    stamper_.note_call(now);
    if (clock_.advance(now)) summarise_vote();
  }
  PollIntervals intervals() const;
  bool overdue(HostTime now) const;
  void watch_local_clock(HostTime now);
  bool clock_stands_still(HostTime now);
  bool snapshot_shows_a_jump(HostTime now);
  bool snapshot_is_beyond_bound(HostTime now) const;
  // A snapshot shows a jump that the next poll will act on.
  bool has_unseen_jump(HostTime now) const {
    return snapshot_unchecked_ && !snapshot_was_beyond_ && snapshot_is_beyond_bound(now);
  }

  Outcome judge(std::span<const uint8_t> bytes, HostTime earliest, HostTime latest, Receipt& receipt);
  Outcome take(const native::Reply& reply, const Receipt& receipt);
  void allow_for_slow_clock(Receipt& receipt);
  void ask_again(size_t server, HostTime now);
  void summarise_vote();

  SyncedClock clock_;
  ClockFacts facts_;
  HostTime synced_until_ = kNever;
  Nanos rtt_ = 0;
  bool servers_disagree_ = false;

  ClientOptions options_;
  std::vector<Server> servers_;
  InputStamper stamper_;
  uint32_t steps_seen_ = 0;
  Session session_;
  Session previous_session_;  // For the replies that were on their way when it was replaced.
  std::array<uint64_t, kOutcomeNames.size()> outcomes_{};

  HostTime last_poll_ = kNever;
  HostTime stall_end_ = kNever;  // The last poll that was overdue.
  int64_t polls_at_one_time_ = 0;
  int64_t most_polls_at_one_time_;
  std::optional<HostTime> stopped_at_;  // Where the local clock last stood still.
  bool snapshot_unchecked_ = false;
  bool snapshot_was_beyond_ = false;
};

}  // namespace shardclock::sync
