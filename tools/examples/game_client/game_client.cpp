// A game's frame loop on the shard's clock: it counts down to a race that starts on a multiple of five seconds.
// Start it in several terminals, or on several machines, and all say "go" together.
//
//   game_client HOST:PORT [SESSION]
#include <shardclock/client.hpp>

#include <chrono>
#include <cstdio>
#include <thread>

using namespace std::chrono_literals;

namespace {

constexpr auto kFrame = 16ms;
constexpr auto kRaceEvery = 5s;

double in_milliseconds(shardclock::duration length) {
  return std::chrono::duration<double, std::milli>(length).count();
}

int play(shardclock::udp_client& client) {
  const shardclock::host_time give_up = shardclock::udp_client::now() + 10s;
  std::optional<shardclock::shard_time> start;
  uint32_t steps = 0;
  std::chrono::seconds announced = 0s;
  for (;; std::this_thread::sleep_for(kFrame)) {
    client.update();
    const std::optional<shardclock::client_reading> now = client.read(shardclock::udp_client::now());
    if (!now) {
      if (!start && shardclock::udp_client::now() > give_up) throw std::runtime_error("the server does not answer");
      continue;
    }
    // After a step, whatever the game derived from the time is out of date.
    if (!start || now->steps != steps) start = now->time - now->time.time_since_epoch() % kRaceEvery + kRaceEvery;
    steps = now->steps;

    if (now->time >= *start) {
      std::printf("go, at tick %lld\n", static_cast<long long>(now->rate.tick_at(*start)));
      return 0;
    }
    if (const auto left = std::chrono::ceil<std::chrono::seconds>(*start - now->time); left != announced) {
      announced = left;
      std::printf("%d  (the true time is within %.2f ms)\n", static_cast<int>(left.count()),
                  in_milliseconds(now->latest - now->earliest));
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2 || argc > 3) {
    std::fprintf(stderr, "usage: game_client HOST:PORT [SESSION]\n");
    return 2;
  }
  try {
    shardclock::udp_client client({argv[1]});
    if (argc == 3) client.set_session(argv[2]);
    return play(client);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "game_client: %s\n", error.what());
    return 1;
  }
}
