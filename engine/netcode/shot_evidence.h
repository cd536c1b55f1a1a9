// Evidence that a player's shots are older than the inputs around them.
//
// A network does not know which inputs are shots, so an honest shot is much older than the input before it no more
// often than any other input is. Each shot is a bet against that at fair odds, and the evidence is the stake's growth.
// By Ville's inequality a fair game takes at least kProof bets, on average, to multiply a stake by kProof.
#pragma once

#include <algorithm>
#include <cstdint>

#include "engine/netcode/units.h"

namespace shardclock::netcode {

class ShotEvidence {
 public:
  // `rise` is the input's age less that of the one before. Returns true when the evidence is enough, and starts again.
  bool add(Nanos rise, bool shot) {
    if (!shot) {
      const float rose = rise > kRise ? 1 : kLeastShare;
      recent_share_ += (rose - recent_share_) / kRecentInputs;
      lasting_share_ += (rose - lasting_share_) / kLastingInputs;
      return false;
    }
    const float payout = rise > kRise + kSlowFrame ? 1 / std::max(recent_share_, lasting_share_) : 0;
    growth_ = std::max(1.0F, growth_ * (1 - kBet + kBet * payout));
    if (growth_ < kProof) return false;
    growth_ = 1;
    return true;
  }

  template <class Self, class Visit>
  static void fields(Self& self, Visit& visit) {
    visit(self.recent_share_);
    visit(self.lasting_share_);
    visit(self.growth_);
  }
  bool restored() const {
    const auto sound = [](float share) { return share >= kLeastShare / 2 && share <= 1; };
    return sound(recent_share_) && sound(lasting_share_) && growth_ >= 1 && growth_ < kProof;
  }

 private:
  static constexpr Nanos kRise = 20 * kMillisecond;
  // A shot often costs an honest player a slow frame, so this much more is no evidence.
  static constexpr Nanos kSlowFrame = 25 * kMillisecond;
  static constexpr float kLeastShare = 0.005F;
  static constexpr float kRecentInputs = 32, kLastingInputs = 512;
  static constexpr float kBet = 0.25F, kProof = 1e8F;

  // Of the other inputs that rose by kRise. The odds start short, as nothing is known of the link.
  float recent_share_ = 1;
  float lasting_share_ = 0.25F;
  float growth_ = 1;
};

}  // namespace shardclock::netcode
