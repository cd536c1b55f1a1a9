// Runs the C API's client against three simulated servers over a lossy link, and prints every call as a line. The run
// is seeded and uses only integers, so each platform and binding must print the same: see same_time.py.
//
//   create SERVERS FILTER SEED0 SEED1
//   hint NOW SHARD TICKS SECONDS
//   poll NOW SERVER HEX
//   receive NOW HEX OUTCOME SINCE
//   read NOW SHARD EARLIEST LATEST UTC RTT TICK STATE STEPS
#include <shardclock/client.h>

#include <array>
#include <iomanip>
#include <iostream>
#include <map>
#include <random>

#include "engine/wire/native.h"

namespace shardclock {
namespace {

using Packet = std::array<uint8_t, SHARDCLOCK_PACKET_SIZE>;

constexpr Nanos kStart = 1000 * kSecond, kNewTimeline = kStart + 200 * kSecond, kEnd = kStart + 300 * kSecond;
constexpr Nanos kFrame = 250 * kMillisecond, kArrivalWindow = 4 * kMillisecond;
constexpr TickRate kTickRate{30'000, 1001};

std::ostream& operator<<(std::ostream& out, const Packet& packet) {
  for (const int byte : packet) out << std::hex << std::setw(2) << std::setfill('0') << byte;
  return out << std::dec;
}

// It starts past 2^53 ns, where a double loses nanoseconds, and runs 80 ppm fast.
ShardTime shard_time(Nanos local) {
  return ShardTime((local < kNewTimeline ? 400 * kDay : 5 * kSecond) + local + local / 12'500);
}

class Run {
 public:
  explicit Run(uint32_t filter) : random_(filter) {
    const shardclock_client_config config{.servers = 3, .filter = filter, .seed = {1, 2}};
    client_ = shardclock_client_create(&config);
    std::cout << "create 3 " << filter << " 1 2\n";
    const Nanos hint = shard_time(kStart).ns - 40 * kMillisecond;
    shardclock_client_hint(client_, hint, kTickRate.ticks, kTickRate.seconds, kStart);
    std::cout << "hint " << kStart << ' ' << hint << ' ' << kTickRate.ticks << ' ' << kTickRate.seconds << '\n';
  }
  Run(const Run&) = delete;
  ~Run() { shardclock_client_destroy(client_); }

  void frame(Nanos now) {
    for (auto reply = replies_.begin(); reply != replies_.end() && reply->first <= now; reply = replies_.erase(reply)) {
      const auto& [arrived, packet] = *reply;
      const Nanos since = arrived - kArrivalWindow;
      const shardclock_outcome outcome =
          shardclock_client_receive_between(client_, packet.data(), packet.size(), since, arrived);
      std::cout << "receive " << arrived << ' ' << packet << ' ' << outcome << ' ' << since << '\n';
    }
    Packet request;
    for (int32_t server = 0; (server = shardclock_client_poll(client_, now, request.data())) >= 0;) {
      std::cout << "poll " << now << ' ' << server << ' ' << request << '\n';
      if (random_() % 10 != 0) answer(request, now);
    }
    shardclock_client_reading r;
    shardclock_client_read(client_, now, &r);
    std::cout << "read " << now << ' ' << r.shard_ns << ' ' << r.earliest_ns << ' ' << r.latest_ns << ' ' << r.utc_ns
              << ' ' << r.rtt_ns << ' ' << r.tick << ' ' << r.state << ' ' << r.steps << '\n';
  }

 private:
  // The standard fixes the generator's output, but not that of its distributions.
  Nanos delay() {
    const Nanos jitter = random_() % 8 == 0 ? 300 * kMillisecond : 5 * kMillisecond;
    return 20 * kMillisecond + static_cast<Nanos>(random_() % jitter);
  }

  void answer(const Packet& request, Nanos sent) {
    const Nanos served = sent + delay();
    const ClockFacts facts{.timeline = served < kNewTimeline ? 7U : 8U,
                           .utc_offset = 20'000 * kDay,
                           .tick_rate = kTickRate,
                           .state = State::synced};
    const ShardTime stamp = shard_time(served);
    Packet reply;
    native::write_reply(reply.data(), load<uint64_t>(&request[native::kNonceAt]), stamp, stamp, facts);
    replies_.emplace(served + delay(), reply);
    if (random_() % 20 == 0) replies_.emplace(served + kSecond, reply);
  }

  shardclock_client* client_ = nullptr;
  std::mt19937_64 random_;
  std::multimap<Nanos, Packet> replies_;  // By arrival.
};

}  // namespace
}  // namespace shardclock

int main() {
  using namespace shardclock;
  for (const auto filter : {SHARDCLOCK_FILTER_ENVELOPE, SHARDCLOCK_FILTER_LOWEST_RTT, SHARDCLOCK_FILTER_MEDIAN}) {
    Run run(filter);
    for (Nanos now = kStart; now < kEnd; now += kFrame) run.frame(now);
  }
}
