// two_zones TOKEN_KEY_FILE [SECONDS]: two zone servers and four bots, beside a running `shardclock serve`.
//
// Everyone starts in the town. A third of the way through, the arena slows to a quarter of its speed, and two bots
// move there. One of those backdates its shots. docs/tutorial.md walks through the code.
#include <algorithm>
#include <cstdio>
#include <fstream>
#include <list>
#include <thread>
#include <utility>

#include "bot.h"
#include "zone.h"

using namespace shardclock;
using namespace std::chrono_literals;
using Clock = Link::Clock;

namespace {

struct Role {
  const char* name;
  Conditions link;
  bool moves;
  duration backdating;
};

// A bot's session id is its place here, from 1.
constexpr std::array<Role, 4> kRoles = {{{"cable", {30, 0.3, 0}, false, {}},
                                         {"wifi", {15, 8, 0.01}, false, {}},
                                         {"mobile", {45, 4, 0.03}, true, {}},
                                         {"cheat", {20, 1, 0.01}, true, 400ms}}};

// Clock errors count once the client's first burst of requests is over.
constexpr duration kSettling = 3s;

struct Player {
  const Role& role;
  uint64_t session_id;
  Bot bot;
  std::vector<duration> clock_errors;

  Player(const Role& as, uint64_t id, const std::string& session, Port zone)
      : role(as), session_id(id), bot(session, zone, as.backdating) {
    Link::set_conditions(bot.link().port(), role.link);
  }
};

// True once in each period.
class Timer {
 public:
  explicit Timer(duration period) : period_(period) {}

  Clock::time_point next() const { return next_; }
  bool due() {
    if (Clock::now() < next_) return false;
    while (next_ <= Clock::now()) next_ += period_;
    return true;
  }

 private:
  duration period_;
  Clock::time_point next_ = Clock::now();
};

double millis(duration length) { return std::chrono::duration<double, std::milli>(length).count(); }
double percent(int part, int whole) { return whole == 0 ? 0 : 100.0 * part / whole; }

void print_zone(const char* name, const Zone& zone) {
  std::printf("\nWhat the %s saw\n%-7s %7s %7s %12s %12s %12s  %s\n", name, "bot", "inputs", "late", "shot asked",
              "and granted", "came with", "findings");
  for (const auto& [session_id, tally] : zone.tallies()) {
    std::printf("%-7s %7d %6.1f%% %9.0f ms %9.0f ms", kRoles.at(session_id - 1).name, tally.inputs,
                percent(tally.late, tally.inputs), millis(tally.most_asked), millis(tally.most_granted));
    tally.allowance_brought ? std::printf(" %9.0f ms ", millis(*tally.allowance_brought)) : std::printf(" %12s ", "-");
    for (uint32_t bit = 1; bit <= tally.findings; bit <<= 1) {
      if ((tally.findings & bit) != 0) std::printf(" %s", shardclock_finding_name(bit));
    }
    std::puts(tally.findings == 0 ? " none" : "");
  }
}

void print_bots(std::list<Player>& players) {
  std::printf("What the bots saw\n%-7s %12s %12s %12s %8s %11s\n", "bot", "clock p95", "input lead", "draw delay",
              "starved", "cart speed");
  for (Player& player : players) {
    std::vector<duration>& errors = player.clock_errors;
    if (errors.empty()) throw std::runtime_error(std::string(player.role.name) + " never got the time");
    std::sort(errors.begin(), errors.end());
    const Bot& bot = player.bot;
    std::printf("%-7s %9.3f ms %9.0f ms %9.0f ms %7.1f%% %7.2f m/s\n", player.role.name,
                millis(errors[errors.size() * 95 / 100]), millis(bot.input_pacer().delay()),
                millis(bot.snapshot_pacer().delay() + bot.snapshot_pacer().interval()),
                percent(bot.tally().starved, bot.tally().frames), bot.tally().cart_speed);
  }
}

// Only because the bots share the zones' host can they be checked against the real shard time.
void measure_clock(Player& player, const reader& clock) {
  const shard_time before = clock.now().value();
  const std::optional<shard_time> shown = player.bot.time();
  const shard_time after = clock.now().value();
  if (shown) player.clock_errors.push_back(std::max({before - *shown, *shown - after, duration()}));
}

void play(const std::string& token_key, duration length) {
  const reader clock;
  Zone town(clock, token_key, 1), arena(clock, token_key, 2);
  arena.trust(town.link().port());
  const session_minter login(token_key);
  std::list<Player> players;
  for (const Role& role : kRoles) {
    const uint64_t id = players.size() + 1;
    players.emplace_back(role, id, login.mint(id, clock.now().value() + length + 1h), town.link().port());
  }

  Timer ticks(Zone::kTick), frames(Bot::kFrame);
  bool slowed = false;
  for (const auto start = Clock::now(); Clock::now() < start + length;) {
    if (ticks.due()) {
      if (Clock::now() > start + length / 3) {
        if (!std::exchange(slowed, true)) arena.slow_to({1, 4});
        for (const Player& player : players) {
          if (player.role.moves) town.hand_off(player.session_id, arena.link().port());
        }
      }
      town.tick();
      arena.tick();
    }
    auto wake = std::min({town.link().flush(), arena.link().flush(), ticks.next()});
    const bool frame_due = frames.due();
    for (Player& player : players) {
      player.bot.read_socket();
      if (frame_due) player.bot.frame();
      if (frame_due && Clock::now() > start + kSettling) measure_clock(player, clock);
      wake = std::min(wake, player.bot.link().flush());
    }
    std::this_thread::sleep_until(std::min(wake, frames.next()));
  }
  print_bots(players);
  print_zone("town", town);
  print_zone("arena", arena);
}

}  // namespace

int main(int argc, char** argv) {
  const long seconds = argc == 3 ? std::strtol(argv[2], nullptr, 10) : 20;
  if (argc < 2 || argc > 3 || seconds < 6 || seconds > 3600) {
    std::fputs("usage: two_zones TOKEN_KEY_FILE [SECONDS, from 6 to 3600]\n", stderr);
    return 2;
  }
  try {
    std::string token_key;
    if (!std::getline(std::ifstream(argv[1]), token_key)) throw std::runtime_error("cannot read the token key's file");
    play(token_key, std::chrono::seconds(seconds));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "two_zones: %s\n", error.what());
    return 1;
  }
}
