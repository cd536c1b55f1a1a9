// A zone server. It reads its socket once a tick, answers clock requests itself, and referees each player's inputs.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "link.h"

class Zone {
 public:
  static constexpr std::chrono::milliseconds kTick{50};

  // What the zone saw of one player.
  struct Tally {
    int inputs = 0;
    int late = 0;                       // They came after the time that they were aimed at.
    shardclock::duration most_asked{};  // How far before their arrival its shots were claimed, and granted.
    shardclock::duration most_granted{};
    uint32_t findings = 0;
    std::optional<shardclock::duration> allowance_brought;  // By a referee that came with a handoff.
  };

  Zone(const shardclock::reader& clock, const std::string& token_key, uint64_t clock_id);

  void tick();
  // The change is a little ahead, so that every player hears of it in time.
  void slow_to(shardclock::game_rate rate) { game_clock_.change(now(), rate); }
  // Returns false if the player is not here.
  bool hand_off(uint64_t session_id, Port next_zone);
  void trust(Port other_zone) { other_zone_ = other_zone; }

  Link& link() { return link_; }
  const std::map<uint64_t, Tally>& tallies() const { return tallies_; }

 private:
  struct Player {
    uint64_t session_id = 0;
    shardclock::referee referee;
    uint32_t next_input = 0;
    std::vector<Report> reports;
    std::deque<std::pair<uint64_t, shardclock::shard_time>> snapshots;  // The last few tags, and when they left.
  };

  shardclock::shard_time now() const { return clock_.now().value(); }
  void take(const Received& received);
  void answer(Port from, const ClockPacket& request, shardclock::shard_time arrived);
  void judge(Player& player, const Input& input, shardclock::shard_time arrived);
  void welcome(const Handoff& handoff);
  void send_snapshot(Port to, Player& player);

  const shardclock::reader& clock_;
  shardclock::responder responder_;
  shardclock::game_clock game_clock_;
  Link link_;
  Port other_zone_ = 0;
  std::random_device tags_;
  std::map<Port, Player> players_;
  std::map<Port, Port> moved_;
  std::map<uint64_t, Tally> tallies_;
};
