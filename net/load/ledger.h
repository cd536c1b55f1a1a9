// Writes the requests of many simulated clients, and accounts for every reply. It has no socket or clock of its own.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "engine/wire/session.h"
#include "net/load/latencies.h"
#include "net/load/turns.h"

namespace shardclock {

// What the simulated clients send.
struct Crowd {
  uint64_t clients = 1000;
  bool ntp = false;
  std::optional<IssuingKey> key;  // With one, each client signs with a session of its own.

  Session session(uint64_t client) const;
  // Writes at most kMaxPacketSize bytes, and returns how many.
  size_t write_request(uint8_t* out, uint64_t client, uint64_t nonce) const;
};

// Why a reply does not count as an answer. The network alone can cause the first two.
enum class Flaw : uint8_t { late, duplicate, unsynced, malformed, bad_mac, unknown_nonce, impossible };
inline constexpr std::array kFlawNames = {"late",    "duplicate",     "unsynced",  "malformed",
                                          "bad_mac", "unknown_nonce", "impossible"};

struct LoadTally {
  uint64_t sent = 0;
  uint64_t answered = 0;
  std::array<uint64_t, kFlawNames.size()> flawed = {};
  Latencies round_trip;  // t4 - t1
  Latencies in_server;   // t3 - t2
  Latencies outside;     // The rest of the round trip, which is all that harms a client's clock.

  uint64_t lost() const { return sent - answered; }
  uint64_t count(Flaw flaw) const { return flawed[static_cast<size_t>(flaw)]; }
  // Replies that no working server sends.
  uint64_t wrong() const {
    return count(Flaw::malformed) + count(Flaw::bad_mac) + count(Flaw::unknown_nonce) + count(Flaw::impossible);
  }
};

class Ledger {
 public:
  // A reply counts within `timeout`, and only while fewer than `window` later requests have been written.
  // `run` is how many requests in a row may leave from one port.
  Ledger(const Crowd& crowd, Nanos timeout, size_t window, uint64_t first_nonce, uint64_t run = 1);

  const Turns& turns() const { return turns_; }
  size_t write_request(uint8_t* out, HostTime now);
  void receive(std::span<const uint8_t> reply, HostTime now);

  const LoadTally& tally() const { return tally_; }

 private:
  std::optional<Flaw> judge(std::span<const uint8_t> reply, HostTime now);

  Crowd crowd_;
  Turns turns_;
  Nanos timeout_;
  uint64_t first_nonce_;
  std::vector<HostTime> sent_at_;  // By request number, modulo the window.
  LoadTally tally_;
};

}  // namespace shardclock
