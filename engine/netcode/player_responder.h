// The daemon's responder, as a game server uses it: for players alone, and with no rate limit, which the game's own
// connection has. It has no clock, so the caller gives it a reading.
#pragma once

#include <span>

#include "engine/keys/key_text.h"
#include "engine/time/stamp_converter.h"
#include "engine/wire/responder.h"

namespace shardclock::netcode {

struct Answer {
  Verdict verdict = Verdict::answered;
  uint64_t session_id = 0;  // Verified, or else 0.
};

class PlayerResponder {
 public:
  // From the first token key on, a request needs a session. Returns false if there is no room.
  bool add_key(const NumberedKey& token_key) {
    for (ServerKey& place : policy_.keys.keys) {
      if (place.id != 0 && place.id != token_key.id) continue;
      place = {.id = token_key.id, .token = token_key.key};
      policy_.require_token = true;
      return true;
    }
    return false;
  }

  // Writes native::kSize bytes if it answers. `arrived` may be any value.
  Answer respond(std::span<const uint8_t> request, ShardTime arrived, ShardTime now, ClockFacts facts,
                 uint8_t* reply) const {
    // A late t2 only widens the client's bound, so it stands in for one that cannot be right.
    Decision decision{.t2 = arrived <= now && arrived >= now - kLongestWait ? arrived : now};
    if (const Verdict verdict = check(request, decision); verdict != Verdict::answered) return {verdict};
    facts.error += StampConverter<ShardTime>::error(now - decision.t2);
    finish(decision, now, facts, reply);
    return {Verdict::answered, decision.session.id};
  }

 private:
  // No client takes a reply that is later than this.
  static constexpr Nanos kLongestWait = 10 * kSecond;

  Verdict check(std::span<const uint8_t> request, Decision& decision) const {
    const Verdict parsed = detail::parse(request.data(), request.size(), decision);
    if (parsed != Verdict::answered) return parsed;
    if (decision.is_ntp) return Verdict::unknown_format;
    // A game server has no member key: the ring's is all zeros, and anyone could sign with that.
    if (decision.session.signer == Signer::member) return Verdict::unknown_key;
    return detail::authenticate(request.data(), policy_, decision);
  }

  Policy policy_;
};

}  // namespace shardclock::netcode
