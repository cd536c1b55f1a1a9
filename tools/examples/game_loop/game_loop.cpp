// A game loop on ticks. It casts a spell whenever the cooldown allows, and the cooldown outlives the process.
//
//     game_loop SAVE_FILE [TICKS]
#include <shardclock/shardclock.hpp>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <thread>

namespace {

using namespace std::chrono_literals;
using shardclock::shard_time;

constexpr auto kCooldown = 60s;

// A shard time means something only on its own timeline, so the two are saved together.
struct Save {
  uint64_t timeline = 0;
  shard_time ready_at;
};

Save load(const std::string& path) {
  if (!std::filesystem::exists(path)) return {};
  uint64_t timeline = 0;
  int64_t ready_ns = 0;
  if (!(std::ifstream(path) >> timeline >> ready_ns)) throw std::runtime_error(path + " is not a save file");
  return {timeline, shard_time(shardclock::duration(ready_ns))};
}

void store(const std::string& path, const Save& save) {
  const std::string draft = path + ".new";
  if (!(std::ofstream(draft) << save.timeline << ' ' << shardclock::to_ns(save.ready_at) << std::endl)) {
    throw std::runtime_error("cannot write " + draft);
  }
  std::filesystem::rename(draft, path);
}

// It takes a shard_clock, so a test could hand it a fake_clock.
void play(shardclock::shard_clock& clock, const std::string& path, int64_t ticks) {
  Save save = load(path);
  shardclock::ticker ticker(clock);
  std::chrono::seconds last_shown{};
  for (int64_t played = 0; played < ticks;) {
    const std::optional<shardclock::tick> tick = ticker.wait();
    const std::optional<shardclock::reading> now = clock.read();
    if (!tick || !now) {
      std::this_thread::sleep_for(100ms);  // The host is unsynced, so the world waits.
      continue;
    }
    ++played;
    if (save.timeline != now->timeline || save.ready_at <= now->time) {
      save = {now->timeline, now->time + kCooldown};
      store(path, save);
      std::cout << "tick " << tick->number << ": fireball!" << std::endl;
    }
    const auto left = std::chrono::ceil<std::chrono::seconds>(save.ready_at - now->time);
    if (std::exchange(last_shown, left) != left) {
      std::cout << "tick " << tick->number << ": ready in " << left.count() << " s" << std::endl;
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  const int64_t ticks = argc == 3 ? std::strtoll(argv[2], nullptr, 10) : INT64_MAX;
  if (argc < 2 || argc > 3 || ticks <= 0) {
    std::cerr << "usage: game_loop SAVE_FILE [TICKS]\n";
    return 2;
  }
  try {
    shardclock::reader clock;
    play(clock, argv[1], ticks);
  } catch (const std::exception& error) {
    std::cerr << "game_loop: " << error.what() << '\n';
    return 1;
  }
}
