// The client as a state machine: it has no socket, thread or clock, and allocates only when it is made.
#pragma once

#include <span>

#include "engine/sync/input_stamper.h"
#include "engine/sync/synced_clock.h"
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
    ClockFacts facts;  // From its newest accepted reply.
    uint64_t sent = 0;
    uint64_t accepted = 0;
    uint32_t breaks = 0;
    bool unsynced = false;  // Its newest reply said so.
  };

  explicit Client(const ClientOptions& options);

  // A request that is due, to be sent at once. Call it until there is none.
  std::optional<Request> poll(HostTime now);
  // When poll() will next have one.
  HostTime next_poll() const;
  // `arrived` may be earlier than the last poll, as a kernel's stamp is. The nonce tells which server answered.
  Receipt receive(std::span<const uint8_t> bytes, HostTime arrived);

  // Signs requests from now on, and takes only replies that are signed.
  void set_session(const Session& session);
  void hint(ShardTime time, TickRate tick_rate, HostTime now);
  // Starts a burst: for when the device wakes, or changes network.
  void resync();

  // The time to claim for an input. Empty until the client has a time, or has seen a server's.
  std::optional<ShardTime> input_stamp(HostTime now);
  void saw_server_time(ShardTime time);

  const SyncedClock& clock() const { return clock_; }
  State state(HostTime now) const;
  // The tick rate and the UTC offset, from a server that the vote agreed with.
  const ClockFacts& facts() const { return facts_; }
  const Session& session() const { return session_; }
  size_t server_count() const { return links_.size(); }
  const Server& server(size_t index) const { return links_[index].server; }
  uint64_t count(Outcome outcome) const { return outcomes_[static_cast<size_t>(outcome)]; }

 private:
  // Enough for a burst whose every reply takes the longest round trip.
  static constexpr size_t kSlots = 20;

  struct Link {
    Server server;
    // Request number n is in slot n % kSlots. Its nonce is derived from n, and names the server and the slot.
    std::array<HostTime, kSlots> sent_at;
    uint32_t answered = 0;     // A bit for each slot.
    uint64_t first_valid = 0;  // Earlier requests were timed on a clock that has since gone back.
    HostTime due{-kMaxTime};
    uint8_t burst_left = 0;
    uint8_t unanswered = 0;
  };

  uint64_t nonce_of(size_t server, uint64_t number) const;
  void schedule(size_t server);
  Outcome judge(std::span<const uint8_t> bytes, HostTime arrived, Receipt& receipt);
  Outcome take(const native::Reply& reply, const Receipt& receipt);
  void adopt_facts();

  SyncedClock clock_;
  InputStamper stamper_;
  ClockFacts facts_;
  std::vector<Link> links_;
  Nanos burst_interval_;
  Nanos interval_;
  Nanos resolution_;
  SipKey seed_;
  Session session_;
  Session previous_session_;  // For the replies that were on their way when it was replaced.
  HostTime last_poll_{-kMaxTime};
  std::array<uint64_t, kOutcomeNames.size()> outcomes_{};
};

}  // namespace shardclock::sync
