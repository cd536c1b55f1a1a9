// Who may hold a connection, and who makes room when there is none. It has no socket and reads no clock.
//
// The connection of least use goes first, so that holding connections open cannot shut players out:
//   - A new connection is always taken, in place of the oldest that is not a WebSocket.
//   - A new WebSocket takes the place of one that was never answered, or else of one that has fallen quiet, or else of
//     one from a network that holds more than the newcomer's. Only if there is none of these is it refused.
#pragma once

#include <boost/intrusive/list.hpp>

#include <map>
#include <optional>
#include <set>

#include "engine/shm/counters.h"
#include "engine/wire/source.h"
#include "net/http/budget.h"

namespace shardclock {

// Why the server ended a connection.
enum class Refusal : uint8_t { full, network_full, slow, idle, too_large, malformed, flood };
inline constexpr const char* kRefusalNames[] = {"full",      "network_full", "slow", "idle",
                                                "too_large", "malformed",    "flood"};

// One thread writes them, and any may read.
struct ConnectionCounters {
  Counter open;
  Counter limit;
  Counter refused[std::size(kRefusalNames)];

  void count(Refusal refusal) { refused[static_cast<size_t>(refusal)].add(); }
};

class Admission {
  enum class Stage : uint8_t { outside, connected, requesting, unanswered, answered };
  using StageHook = boost::intrusive::list_base_hook<boost::intrusive::tag<struct ByStage>>;
  using NetworkHook = boost::intrusive::list_base_hook<boost::intrusive::tag<struct ByNetwork>>;
  struct Network;

 public:
  // A client pings every 3 s, so it has missed three.
  static constexpr Nanos kQuietAfter = 10 * kSecond;

  // What the admission knows of a connection. It must leave() before it is destroyed.
  class Entry : public StageHook, public NetworkHook {
   public:
    virtual ~Entry() = default;
    // It has been made to leave, for another's sake, and must close.
    virtual void evicted() = 0;

   private:
    friend Admission;
    Stage stage_ = Stage::outside;
    Network* network_ = nullptr;  // Of a WebSocket.
    HostTime used_at_;            // The upgrade, or the last answer.
  };

  // A network is an IPv4 address or an IPv6 /48.
  Admission(Capacity capacity, size_t websockets_per_network);

  // Connections that are over a new capacity stay, but each newcomer then replaces one.
  void set_capacity(Capacity capacity);

  // The stages of a connection, in order.
  void connect(Entry& entry);
  void begin_request(Entry& entry);
  bool upgrade(Entry& entry, Source player, HostTime now);
  void answer(Entry& entry, HostTime now);
  // At any stage, and any number of times.
  void leave(Entry& entry);

  // Gives a WebSocket's place to an entry that has none.
  void hand_over(Entry& from, Entry& to);
  // Evicts the WebSockets that were last used at `cutoff` or before. Returns the earliest use of any that remain.
  std::optional<HostTime> evict_idle(HostTime cutoff);

  ConnectionCounters& counters() { return counters_; }
  const ConnectionCounters& counters() const { return counters_; }

 private:
  // Both kinds of list start with the entry that was used longest ago.
  using StageList = boost::intrusive::list<Entry, boost::intrusive::base_hook<StageHook>>;
  using NetworkList = boost::intrusive::list<Entry, boost::intrusive::base_hook<NetworkHook>>;
  struct Network {
    uint64_t key = 0;
    NetworkList websockets;
  };

  StageList& in(Stage stage) { return stages_[static_cast<size_t>(stage)]; }
  void move(Entry& entry, Stage stage);
  // Counts a refusal, of `victim` if there is one and else of the newcomer. Says whether there is room now.
  bool make_room(Entry* victim, Refusal why);
  Entry* least_useful(size_t held_by_newcomer, HostTime now);
  void update_size(uint64_t network, size_t before, size_t after);

  Capacity capacity_;
  const size_t websockets_per_network_;
  StageList stages_[static_cast<size_t>(Stage::answered) + 1];
  std::map<uint64_t, Network> networks_;  // A tree, because clients choose the keys.
  std::set<std::pair<size_t, uint64_t>> networks_by_size_;
  ConnectionCounters counters_;
};

}  // namespace shardclock
