// accuracy_live SERVER RUN_DIR LENGTH: syncs the UDP client to a server on this host through a bad link, and compares
// it every frame with the server's shared memory. Fails if the true time leaves the bound, or the clock goes back.
#include <fmt/format.h>
#include <poll.h>
#include <shardclock/client.hpp>
#include <shardclock/reader.hpp>

#include <algorithm>
#include <map>
#include <random>
#include <thread>

#include "engine/os/descriptor.h"
#include "engine/text/units.h"
#include "engine/wire/native.h"
#include "net/socket/address.h"

namespace shardclock {
namespace {

// Relays datagrams between a server and one client: 20 ms each way, queues of 3 ms, 10% lost and 5% sent twice.
// It does netem's job, since many kernels are built without that.
class BadLink {
 public:
  explicit BadLink(const Address& server) : server_(server), socket_(socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0)) {
    const Address any = Address::parse("0.0.0.0", 0);
    if (bind(socket_.get(), &any.any, any.size()) != 0) throw std::system_error(errno, std::generic_category(), "bind");
    thread_ = std::jthread([this](const std::stop_token& stop) {
      while (!stop.stop_requested()) relay();
    });
  }

  std::string address() const { return fmt::format("127.0.0.1:{}", Address::of(socket_.get()).port()); }

 private:
  struct Held {
    std::array<uint8_t, native::kSize> bytes;
    Address to;
  };

  void relay() {
    const Nanos wait = held_.empty() ? 100 * kMillisecond : held_.begin()->first - shardclock_udp_clock();
    const timespec timeout{0, std::clamp<Nanos>(wait, 0, 100 * kMillisecond)};
    pollfd readable{socket_.get(), POLLIN, 0};
    if (ppoll(&readable, 1, &timeout, nullptr) > 0) hold();
    if (held_.empty() || held_.begin()->first > shardclock_udp_clock()) return;
    const Held due = held_.extract(held_.begin()).mapped();
    sendto(socket_.get(), due.bytes.data(), due.bytes.size(), 0, &due.to.any, due.to.size());
  }

  void hold() {
    Held held{};
    Address from;
    socklen_t size = sizeof from;
    if (recvfrom(socket_.get(), held.bytes.data(), held.bytes.size(), 0, &from.any, &size) < 0) return;
    const bool is_reply = from.text() == server_.text();
    if (!is_reply) client_ = from;
    held.to = is_reply ? client_ : server_;
    const uint64_t fate = random_() % 100;
    for (int copies = fate < 10 ? 0 : fate < 15 ? 2 : 1; copies > 0; --copies) {
      const auto queue = static_cast<Nanos>(std::exponential_distribution<double>()(random_) * 3e6);
      held_.emplace(shardclock_udp_clock() + 20 * kMillisecond + queue, held);
    }
  }

  Address server_;
  Address client_;
  Descriptor socket_;
  std::multimap<Nanos, Held> held_;
  std::mt19937_64 random_;
  std::jthread thread_;
};

int check(const Address& server, const reader& truth, duration length) {
  using namespace std::chrono_literals;
  const BadLink link(server);
  udp_client client({link.address()});
  std::vector<Nanos> errors, widths;
  uint64_t frames = 0, outside = 0, backwards = 0;
  shard_time last;
  for (const host_time start = udp_client::now(); udp_client::now() < start + length;
       std::this_thread::sleep_for(16ms)) {
    client.update();
    const shard_time before = truth.now().value();
    const host_time now = udp_client::now();
    const shard_time after = truth.now().value();
    const std::optional<client_reading> shown = client.read(now);
    if (!shown) continue;
    ++frames;
    outside += shown->latest < before || shown->earliest > after ? 1 : 0;
    backwards += shown->time < std::exchange(last, shown->time) ? 1 : 0;
    if (now < start + 10s || after - before > 20us) continue;
    errors.push_back(std::abs((shown->time - before).count()));
    widths.push_back((shown->latest - shown->earliest).count());
  }
  if (errors.empty()) throw std::runtime_error("the client had no time after the first ten seconds");
  std::sort(errors.begin(), errors.end());
  std::sort(widths.begin(), widths.end());
  fmt::print("{} of {} requests answered, {} duplicates rejected, median round trip {}\n", client.server(0).accepted,
             client.server(0).sent, client.count(SHARDCLOCK_DUPLICATE), format_duration(client.server(0).rtt_ns));
  fmt::print("{} frames: {} outside the bound, {} backwards\n", format_count(frames), outside, backwards);
  fmt::print("from second 10: error p50 {}, p95 {}; median width of the bound {}\n",
             format_duration(errors[errors.size() / 2]), format_duration(errors[errors.size() * 95 / 100]),
             format_duration(widths[widths.size() / 2]));
  return outside + backwards == 0 ? 0 : 1;
}

}  // namespace
}  // namespace shardclock

int main(int argc, char** argv) {
  using namespace shardclock;
  try {
    if (argc != 4) throw std::invalid_argument("usage: accuracy_live SERVER RUN_DIR LENGTH");
    return check(Address::parse(argv[1], native::kDefaultPort), reader(argv[2]), duration(parse_duration(argv[3])));
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
