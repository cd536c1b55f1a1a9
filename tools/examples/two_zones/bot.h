// A player. It keeps its clock through the zone's own socket, paces its inputs, and draws between snapshots.
#pragma once

#include <deque>
#include <map>
#include <string>

#include "link.h"

class Bot {
 public:
  static constexpr std::chrono::nanoseconds kFrame{1'000'000'000 / 30};

  // What the bot saw.
  struct Tally {
    int frames = 0;
    int starved = 0;        // No snapshot was new enough to draw them.
    double cart_speed = 0;  // In metres a second, over the last second that it drew.
  };

  // A cheat claims each shot `backdating` early.
  Bot(const std::string& session, Port zone, shardclock::duration backdating);

  // Call it as soon as a packet may have come, as a game's network thread would.
  void read_socket();
  void frame();

  Link& link() { return link_; }
  std::optional<shardclock::shard_time> time() const { return client_.time(local_now()); }
  const shardclock::pacer& input_pacer() const { return input_pacer_; }
  const shardclock::pacer& snapshot_pacer() const { return snapshot_pacer_; }
  const Tally& tally() const { return tally_; }

 private:
  static shardclock::host_time local_now() { return shardclock::host_time(Link::Clock::now().time_since_epoch()); }
  void take(const Snapshot& snapshot);
  void send_input(shardclock::shard_time now);
  void draw(shardclock::shard_time now);

  Link link_;
  Port zone_;
  shardclock::duration backdating_;
  shardclock::client client_;
  shardclock::pacer input_pacer_{shardclock::stream::inputs};
  shardclock::pacer snapshot_pacer_{shardclock::stream::snapshots};

  uint32_t next_sequence_ = 0;
  std::deque<Input> unacknowledged_;
  std::optional<Snapshot> newest_;
  std::optional<shardclock::game_clock> game_clock_;
  std::map<shardclock::game_time, double> cart_;                 // From the snapshots.
  std::deque<std::pair<shardclock::shard_time, double>> drawn_;  // The last second's frames.
  Tally tally_;
};
