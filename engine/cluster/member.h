// One host, whole: its keeper, and whatever tells the keeper whose time to keep. A lone root is a member that takes
// office at once, and polls nobody. It is handed the time, packets and etcd's answers, so the daemon and the simulation
// run the same code. One thread at a time.
#pragma once

#include "engine/cluster/election.h"
#include "engine/cluster/follower.h"
#include "engine/cluster/game_state.h"
#include "engine/cluster/member_files.h"
#include "engine/cluster/office.h"

namespace shardclock::cluster {

struct MemberOptions {
  KeeperOptions keeper;
  DowntimeOptions downtime;
  bool elected = false;                // It runs under --etcd.
  bool staging = false;                // For a timeline that it creates alone.
  std::string name;                    // Under --etcd, where fellow members reach it.
  std::vector<std::string> upstreams;  // Those of --follow, or the members last known.
  SipKey seed;                         // Random.
};

class Member {
 public:
  // How long a follower stays in holdover for a root that is behind it to catch up.
  static constexpr Nanos kWaitForRoot = 10 * kSecond;

  // `live` is what the segment holds. Throws std::runtime_error, with the cause and the remedy.
  Member(const StoredFiles& files, const Publication& live, Clock& clock, const MemberOptions& options);
  Member(const Member&) = delete;
  Member& operator=(const Member&) = delete;

  void set_keys(const KeyRing& keys);

  // Every Keeper::kPeriod: take a turn, publish it between the game state's two steps, and send what is to be sent.
  const Publication& turn(const ClockSample& now);
  void before_clock(GameSegment& segment, const std::function<Reading()>& read_clock) const;
  void after_clock(GameSegment& segment, const std::function<Reading()>& read_clock);
  std::vector<Outgoing> take_messages();
  // `way_back` is how to answer one that came to the players' port, and empty for one that came to the polling socket.
  void receive_message(std::string_view bytes, std::string_view way_back, HostTime now);
  Follower& follower() { return follower_; }

  // Files to store, at most one write at a time. Report the result to stored().
  std::optional<Write> take_write();
  void stored(bool durable) { files_.finish(durable, replica_, keeper_.records(), now_.host); }

  CommandQueue& commands() { return commands_; }

  // A round with etcd: read it, consider what it holds, and report a proposal whose transaction held.
  bool wants_members(HostTime now) const;
  Proposal consider(const View& view, const ClockSample& now);
  void committed(const Proposal& proposal);
  void etcd_failed(std::string cause, EtcdState state = EtcdState::unreachable) {
    election_.failed(std::move(cause), state);
  }
  // How long to wait after a round. It may fall at any turn.
  Nanos round_period() const;

  // A clean stop. Turns go on, with no more rounds, until stopped() holds, which takes at most a second.
  void stop();
  bool stopping() const { return stopping_since_.has_value(); }
  bool stopped() const;

  const Resumption& resumption() const { return resumption_; }
  const Keeper& keeper() const { return keeper_; }
  const HostState& host_state() const { return host_; }
  const SharedState& shared_state() const { return replica_.state(); }
  std::vector<std::string> upstream_addresses() const;
  Status status(HostTime now) const;

 private:
  void take_office_at_start(const ClockSample& now);
  void take_office(Term term, HostTime now);
  void leave_office();
  void adopt_timeline(uint64_t timeline);
  void set_upstreams(const std::vector<std::string>& addresses, HostTime now);
  Nanos owed() const;
  bool utc_confirmed() const;

  // In member_following.cpp.
  void follow(HostTime now);
  bool may_take(const Reference& reference, const Contact* source, HostTime now);
  void hear_notice(const Reference& reference, const Contact* source, HostTime now);

  // In member_messages.cpp.
  Report report() const;
  std::vector<Relayed> witnesses_to_relay(const Report& own) const;

  // In member_etcd.cpp.
  bool is_heard_by_majority(const View& view) const;
  void choose_upstreams(const View& view, HostTime now);
  void hand_over(HostTime now);
  void hear_of_heir(HostTime now);
  void poll_heir(HostTime now);

  MemberOptions options_;
  Resumption resumption_;
  Keeper keeper_;
  Follower follower_;
  Election election_;
  Contacts contacts_;
  HostState host_;
  Replica replica_;
  FileQueue files_;
  CommandQueue commands_;
  GameState game_;
  std::optional<Office> office_;
  std::vector<uint64_t> keys_;  // Fingerprints.
  ClockSample now_;             // At the last turn.
  HostTime started_at_;
  Report last_news_;
  uint64_t cold_starts_ = 0;
  Nanos counted_ = 0;  // By earlier terms.

  // As a follower.
  std::string source_;
  std::optional<Nanos> source_announced_;  // What this turn's reference includes.
  std::optional<HostTime> far_since_;      // Its source's time has jumped, and it has yet to go along.
  std::optional<HostTime> unreported_since_;
  Nanos source_owed_ = 0;
  bool source_confirmed_ = false;

  // From etcd.
  uint64_t etcd_timeline_ = 0;
  std::optional<Rank> etcd_rank_;
  std::string seat_;
  std::optional<HostTime> seat_here_since_;  // Another host's id is seated at this one's address.
  Founding founding_;
  std::string heir_;  // Of a root that is stopping, which may be this host.
  std::optional<HostTime> stopping_since_;
};

}  // namespace shardclock::cluster
