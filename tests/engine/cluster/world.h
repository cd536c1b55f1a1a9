// A cluster in simulated time: the daemon's own Member and Keeper, on fake crystals, disks, a fake network and a fake
// etcd. One seed decides everything. Every host is read before and after each publication and at each reply, and a
// reading that breaks a promise throws std::logic_error:
//
//   - no host goes back, nor after a reboot to or below a mark that it published;
//   - every bound holds the time of the root of the reading's term;
//   - there is one timeline.
#pragma once

#include <deque>
#include <functional>
#include <queue>
#include <random>

#include "engine/cluster/member.h"
#include "tests/engine/cluster/fake_etcd.h"

namespace shardclock::test {

struct Crystal {
  Nanos origin = 0;  // Host time at true time zero.
  Rate rate;

  HostTime at(Nanos now) const { return HostTime(origin + now + rate.gain(now)); }
};

struct Machine final : Clock {
  // How it is started. With neither etcd nor anyone to follow, it is a lone root.
  bool uses_etcd = false;
  std::vector<std::string> follow;
  HelmOptions options;
  uint64_t key = 1;

  // Faults.
  int side = 0;  // Packets pass within a side, and etcd is on side 0.
  bool cut_from_etcd = false;
  bool mute = false;
  bool disk_full = false;
  Nanos paused_until = 0;
  Nanos wall_error = 0;
  Nanos send_delay = 0;
  std::function<void(native::Reply&)> lie;
  bool checked = true;

  std::string address;
  Crystal crystal;
  Nanos suspended = 0;
  uint32_t id = 0;
  std::optional<Record> record;
  std::vector<std::string> remembered;
  Publication segment;
  std::optional<cluster::Member> member;
  std::optional<Keeper> keeper;
  uint64_t requests = 0;

  ClockSample sample() override;
  BootId boot() const override;
  bool running() const { return member || keeper; }
  Reading read() const;
  cluster::Status status() const { return member->status(crystal.at(*now)); }

  // The world's own.
  const Nanos* now = nullptr;
  uint32_t life = 0;  // Events of an earlier process are dropped.
  ShardTime highest{-1};
  ShardTime mark{-1};
  Publication unpublished;
  Record writing;
  int64_t lease = 0;
  cluster::View view;
  cluster::Proposal proposal;
};

class World {
 public:
  explicit World(uint64_t seed);

  // The network, and how long disks take.
  double loss = 0;
  Nanos jitter = 20 * kMicrosecond;
  Nanos disk_time = 5 * kMillisecond;
  sync::FilterKind filter = sync::FilterKind::envelope;
  FakeEtcd etcd;
  std::deque<Machine> machines;

  Machine& add();
  Machine& add_lone_root() { return start(add()); }
  Machine& add_follower(const std::vector<std::string>& upstreams);
  Machine& add_member();

  Machine& start(Machine& machine);
  void crash(Machine& machine);
  // These three crash it first.
  void lose_run_directory(Machine& machine);
  void reboot(Machine& machine);
  void rejoin(Machine& machine);

  Nanos now() const { return now_; }
  void run(Nanos length);
  // Says whether the condition came to hold within `limit`.
  bool run_until(const std::function<bool()>& condition, Nanos limit);
  // The one root, if every running host is synced to it.
  Machine* root();
  // Its time less that of its root.
  Nanos true_error(const Machine& machine) const;

  Nanos between(Nanos least, Nanos most) { return least + static_cast<Nanos>(random_() % (most - least + 1)); }
  bool chance(double odds) { return static_cast<double>(random_() >> 11) < odds * 0x1p53; }

 private:
  enum class Step : uint8_t { turn, publish, request, reply, write, written, read, consider, commit, won, list, sweep };

  struct Event {
    Nanos at = 0;
    uint64_t order = 0;
    Step step = Step::sweep;
    uint32_t machine = 0;
    uint32_t life = 0;
    uint32_t sender = 0;
    Nanos arrived = 0;
    cluster::Packet packet{};

    bool operator<(const Event& other) const { return std::pair(at, order) > std::pair(other.at, other.order); }
  };

  // A root's time: a line over its crystal, which outlives the root.
  struct Authority {
    Crystal crystal;
    Line line;
  };

  void schedule(Nanos delay, Step step, const Machine& machine);
  void transmit(const Machine& from, uint32_t to, Step step, const cluster::Packet& packet);
  void dispatch(Event event);
  void turn(Machine& machine);
  void publish(Machine& machine);
  void answer(Machine& machine, const Event& request);
  void talk_to_etcd(Machine& machine, Step step);
  void note_authority(const Machine& machine);
  void check(Machine& machine);
  ShardTime authority_time(const ClockFacts& facts) const;

  std::mt19937_64 random_;
  Nanos now_ = 0;
  uint64_t order_ = 0;
  std::priority_queue<Event> events_;
  std::map<Rank, Authority> authorities_;
  uint64_t timeline_ = 0;
};

}  // namespace shardclock::test
