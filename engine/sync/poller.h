// The requests to one server: when the next is due, and which are still open.
#pragma once

#include "engine/sync/exchange.h"
#include "engine/wire/siphash.h"

namespace shardclock::sync {

// On the local clock.
struct PollIntervals {
  Nanos burst;
  Nanos steady;
};

class Poller {
 public:
  struct Match {
    Outcome outcome;
    HostTime sent_at;
  };

  // Nonces and jitter come from `seed`.
  Poller(size_t server, const SipKey& seed) : seed_(seed), server_(static_cast<uint8_t>(server)) {}

  // The server that a nonce claims to be for.
  static size_t server_of(uint64_t nonce) { return nonce % kNonceTags / kSlots; }

  // Notes a request that leaves now, and returns its nonce.
  uint64_t send(HostTime now, const PollIntervals& intervals);
  // Finds the open request that has this nonce, and closes it.
  Match match(uint64_t nonce);
  // A reply was of use, or showed at least that the server is there.
  void note_answer(const PollIntervals& intervals);
  // The open requests were timed on a clock that has since broken.
  void cancel_open_requests() { first_valid_ = sent_; }

  // Makes a request due now, and the next few soon after.
  void start_burst();
  // The same, unless there have been too many lately: a clock that keeps breaking must not multiply the traffic.
  bool try_burst(HostTime now, bool at_once);
  void ask_at_once();

  HostTime due() const { return due_; }
  uint64_t sent() const { return sent_; }
  int unanswered() const { return unanswered_; }

 private:
  // Enough for a burst whose every reply takes the longest round trip.
  static constexpr size_t kSlots = 20;
  // The low bits of a nonce name its server and its slot.
  static constexpr uint64_t kNonceTags = 512;

  uint64_t nonce_of(uint64_t number) const;
  void schedule(const PollIntervals& intervals);

  SipKey seed_;
  // Request number n is in slot n % kSlots.
  std::array<HostTime, kSlots> sent_at_;
  uint64_t sent_ = 0;
  uint64_t first_valid_ = 0;
  HostTime due_{-kTimeRange};
  HostTime bursts_paid_until_ = kNever;
  uint32_t answered_slots_ = 0;  // A bit for each.
  uint8_t server_;
  uint8_t burst_left_ = 0;
  uint8_t unanswered_ = 0;
};

}  // namespace shardclock::sync
