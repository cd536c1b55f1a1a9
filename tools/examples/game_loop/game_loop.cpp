// A game loop on ticks. It casts a spell whenever the cooldown allows, and the cooldown outlives the process.
//
//     game_loop SAVE_FILE [TICKS]
#include <shardclock/shardclock.hpp>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <utility>

namespace {

using namespace std::chrono_literals;

constexpr auto kCooldown = 60s;

// The save file holds the stamp of the last cast, which names its timeline as well as its time.
std::optional<shardclock::stamp> load(const std::string& path) {
  if (!std::filesystem::exists(path)) return std::nullopt;
  std::string text;
  std::ifstream(path) >> text;
  try {
    return shardclock::stamp::parse(text);
  } catch (const shardclock::game_error&) {
    throw std::runtime_error(path + " is not a save file");
  }
}

void store(const std::string& path, shardclock::stamp cast) {
  const std::string draft = path + ".new";
  if (!(std::ofstream(draft) << cast.text() << std::endl)) throw std::runtime_error("cannot write " + draft);
  std::filesystem::rename(draft, path);
}

// It takes a shard_clock, so a test could hand it a fake_clock.
void play(shardclock::shard_clock& clock, const std::string& path, int64_t ticks) {
  std::optional<shardclock::timer> cooldown;
  if (const auto cast = load(path)) cooldown.emplace(clock, *cast, kCooldown);
  shardclock::ticker ticker(clock);
  std::chrono::seconds last_shown{};
  for (int64_t played = 0; played < ticks;) {
    const std::optional<shardclock::tick> tick = ticker.wait();
    const std::optional<shardclock::reading> now = clock.read();
    if (!tick || !now) {
      clock.wait_for_time(shardclock::shard_clock::forever);  // The host is unsynced, so the world waits.
      continue;
    }
    ++played;
    if (!cooldown || cooldown->foreign() || cooldown->expired()) {
      cooldown.emplace(clock, now->to_stamp(), kCooldown);
      store(path, now->to_stamp());
      std::cout << "tick " << tick->number << ": fireball!" << std::endl;
    }
    const auto left = std::chrono::ceil<std::chrono::seconds>(cooldown->deadline() - now->time);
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
    shardclock::reader clock(10s);  // The daemon may still be starting.
    play(clock, argv[1], ticks);
  } catch (const std::exception& error) {
    std::cerr << "game_loop: " << error.what() << '\n';
    return 1;
  }
}
