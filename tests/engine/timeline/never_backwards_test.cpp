// The real mapping, seqlock and reader, under a keeper that steers wildly and is stalled or killed between any two of
// its writes.
#include <gtest/gtest.h>

#include <deque>
#include <random>
#include <thread>

#include "engine/shm/clock_segment.h"

namespace shardclock {
namespace {

// Rates a hair above the floor are where rounding shows.
Publication steer(Publication publication, HostTime now, std::mt19937_64& random) {
  const auto span = static_cast<uint64_t>(kFastestRate.scaled - kSlowestRate.scaled);
  const uint64_t choices[] = {0, random() % 4, random() % span, span};
  const Rate rate{kSlowestRate.scaled + static_cast<int64_t>(choices[random() % 4])};
  const Mapping& mapping = publication.mapping;
  const Nanos further = static_cast<Nanos>(random() % (random() % 2 == 0 ? 10 * kMicrosecond : kSecond));
  publication.mapping =
      random() % 3 == 0 ? mapping.prolonged(std::max(now, mapping.horizon) + further) : mapping.extended(now, rate);
  if (random() % 64 == 0) publication.mapping = publication.mapping.stepped(static_cast<Nanos>(random() % 1000));
  // Two far-apart words that must agree show a torn snapshot.
  publication.durable_until.ns = static_cast<int64_t>(++publication.facts.timeline);
  return publication;
}

Publication first_publication(HostTime now) {
  return {.mapping = Mapping::starting({now, ShardTime(kDay), {}}, kSlowestRate), .facts = {.state = State::synced}};
}

// Every access to shared memory, and every read of the clock, first lets the rest of the world run.
class World {
 public:
  explicit World(uint64_t seed) : random_(seed) {
    current = this;
    lock_.emplace(first_publication(now_));
    while (!writes_.empty()) land_one_write();
  }

  void run() {
    frozen_ = false;
    for (int i = 0; i < 300; ++i) read();
  }

  int backwards = 0, torn = 0, reads = 0, kills = 0;

 private:
  struct Word {
    uint64_t value = 0;
    uint64_t load(std::memory_order /*order*/) const { return current->interleave(), value; }
    void store(uint64_t next, std::memory_order /*order*/) { current->writes_.emplace_back(this, next); }
  };
  struct Host {
    static HostTime now() { return current->interleave(), current->now_; }
  };
  using Lock = Seqlock<Publication, Word>;

  bool chance(int one_in) { return random_() % one_in == 0; }

  void read() {
    const BasicClockReader<Lock, Host> reader(*lock_);
    const ShardTime must_reach = latest_;
    ShardTime time = kNoTime;
    if (chance(2)) {
      time = reader.now();
    } else if (const Reading reading = reader.read(); reading.has_time()) {
      time = reading.time;
      torn += reading.durable_until.ns != static_cast<int64_t>(reading.facts.timeline) ? 1 : 0;
    }
    backwards += time < must_reach ? 1 : 0;
    latest_ = std::max(latest_, time);
    ++reads;
  }

  // Mostly nothing happens, or no time passes, so that a step back of one nanosecond is not hidden.
  void interleave() {
    if (frozen_ || !chance(12)) return;
    frozen_ = true;
    for (uint64_t events = 1 + random_() % 8; events > 0; --events) {
      if (chance(4)) now_ += static_cast<Nanos>(random_() % (chance(2) ? 3 : chance(8) ? 20 * kSecond : kSecond / 2));
      if (chance(2)) read();
      run_keeper();
      if (chance(2)) read();
    }
    frozen_ = false;
  }

  // A keeper with no write left starts its next turn from the segment, as a restarted one would.
  void run_keeper() {
    if (writes_.empty()) return lock_->store(steer(*lock_->load(), now_, random_));
    for (uint64_t count = chance(2) ? writes_.size() : random_() % writes_.size(); count > 0; --count) land_one_write();
    if (!writes_.empty() && chance(8)) {
      writes_.clear();
      ++kills;
    }
  }

  void land_one_write() {
    writes_.front().first->value = writes_.front().second;
    writes_.pop_front();
  }

  static inline World* current = nullptr;
  std::mt19937_64 random_;
  HostTime now_{kHour};
  bool frozen_ = true;
  std::deque<std::pair<Word*, uint64_t>> writes_;
  std::optional<Lock> lock_;
  ShardTime latest_;
};

TEST(NeverBackwards, WithTheKeeperStalledOrKilledBetweenAnyTwoWrites) {
  int kills = 0;
  for (uint64_t seed = 1; seed <= 300; ++seed) {
    World world(seed);
    world.run();
    ASSERT_EQ(world.backwards, 0) << "seed " << seed << ", of " << world.reads << " reads";
    ASSERT_EQ(world.torn, 0) << "seed " << seed;
    kills += world.kills;
  }
  EXPECT_GT(kills, 1000);
}

// The real clock and real atomics, for ThreadSanitizer and for the processor's own reordering.
TEST(NeverBackwards, AcrossThreads) {
  const HostClock host;
  Seqlock<Publication> lock(first_publication(host.now()));
  std::atomic<ShardTime> latest{ShardTime(0)};
  std::atomic<int> faults = 0, finished = 0;
  const auto read = [&] {
    const ClockReader reader(lock);
    for (int seen = 0; seen < 100'000 || lock.sequence() < 1000;) {
      ShardTime must_reach = latest.load();
      const Reading reading = reader.read();
      if (!reading.has_time()) continue;  // This writer never pauses, so a read can run out of tries.
      ++seen;
      if (reading.time < must_reach || reading.durable_until.ns != static_cast<int64_t>(reading.facts.timeline))
        ++faults;
      latest.compare_exchange_strong(must_reach, reading.time);
    }
    ++finished;
  };
  const std::jthread first(read), second(read);
  std::mt19937_64 random(1);
  while (finished < 2) lock.store(steer(*lock.load(), host.now(), random));
  EXPECT_EQ(faults, 0);
}

// Just past a horizon, a nanosecond of rounding is all that parts two lines.
TEST(NeverBackwards, EachMappingIsAtLeastItsPredecessorAroundEveryBend) {
  std::mt19937_64 random(1);
  HostTime now(kHour);
  Publication publication = first_publication(now);
  for (int i = 0; i < 200'000; ++i) {
    const Mapping before = publication.mapping;
    publication = steer(publication, now, random);
    const Mapping& after = publication.mapping;
    for (const HostTime bend : {before.pending_from, before.horizon, after.horizon}) {
      const HostTime at = std::max(now, bend + static_cast<Nanos>(random() % (i % 2 == 0 ? 4 : 4000)));
      ASSERT_GE(after.at(at), before.at(at)) << i;
      ASSERT_GE(after.at(at + 1), after.at(at)) << i;
    }
    now = std::max(now, after.horizon - static_cast<Nanos>(random() % (2 * Mapping::kCommitment)));
  }
}

TEST(Seqlock, AReadGivesUpUnderAWriterThatNeverPauses) {
  Seqlock<uint64_t> lock;
  int tries = 0;
  EXPECT_FALSE(lock.read([&](const auto&) { lock.store(++tries); }));
  EXPECT_EQ(tries, Seqlock<uint64_t>::kMaxTries);
}

}  // namespace
}  // namespace shardclock
