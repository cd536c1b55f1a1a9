// accuracy_simulation DATA_FILE [SEED]: compares the client's filters with the best rival on each simulated link.
// Prints a Markdown table, and writes the figures for the plot. Fails if the true time ever leaves the bound.
#include <fmt/os.h>

#include <cmath>

#include "bench/accuracy/links.h"
#include "bench/accuracy/rivals.h"
#include "engine/sync/synced_clock.h"
#include "engine/text/units.h"

namespace shardclock::accuracy {
namespace {

constexpr int kSessions = 32;
constexpr Nanos kFirstRead = 10 * kSecond, kFirstMinute = 60 * kSecond, kReadEvery = kSecond / 4;

struct Errors {
  double whole = 0;
  double first_minute = 0;
};

// Reorders the errors.
double p95_of(std::span<Nanos> errors) {
  const auto p95 = errors.begin() + std::ssize(errors) * 95 / 100;
  std::nth_element(errors.begin(), p95, errors.end());
  return static_cast<double>(*p95);
}

// A clock under test: it takes the exchange with this index, and is read at a local time.
struct Contender {
  std::function<void(size_t)> take;
  std::function<ShardTime(HostTime)> read;
};

Errors p95_error(const Session& session, const Contender& contender) {
  const std::vector<sync::Exchange>& exchanges = session.exchanges();
  std::vector<Nanos> errors;
  size_t taken = 0;
  for (HostTime now(kFirstRead); now.ns < kSessionSeconds * kSecond; now += kReadEvery) {
    while (taken < exchanges.size() && exchanges[taken].t4 <= now) contender.take(taken++);
    errors.push_back(std::abs(contender.read(now) - session.truth(now)));
  }
  const double first_minute = p95_of(std::span(errors).first((kFirstMinute - kFirstRead) / kReadEvery));
  return {p95_of(errors), first_minute};
}

Errors p95_error(const Session& session, sync::FilterKind filter) {
  sync::SyncedClock clock(1, {.filter = filter}, kDay);
  return p95_error(session, Contender{[&](size_t index) { clock.add(0, session.exchanges()[index]); },
                                      [&](HostTime now) {
                                        const sync::Shown shown = clock.read(now);
                                        if (session.truth(now) < shown.earliest || session.truth(now) > shown.latest) {
                                          throw std::runtime_error("the true time left the bound");
                                        }
                                        return shown.time;
                                      }});
}

Errors p95_error(const Session& session, const Rival& rival) {
  const std::vector<sync::Guess> guesses = rival.guesses(session.exchanges());
  sync::Guess guess;
  HostTime guessed;
  return p95_error(session,
                   Contender{[&](size_t index) {
                               guess = guesses[index];
                               guessed = session.exchanges()[index].t4;
                             },
                             [&](HostTime now) {
                               return ShardTime(now.ns + guess.offset +
                                                std::llround(guess.drift * static_cast<double>(now - guessed)));
                             }});
}

// The geometric mean over the sessions, in milliseconds.
template <class Method>
Errors score(const std::vector<Session>& sessions, const Method& method) {
  Errors logs;
  for (const Session& session : sessions) {
    const Errors errors = p95_error(session, method);
    logs.whole += std::log(errors.whole);
    logs.first_minute += std::log(errors.first_minute);
  }
  return {std::exp(logs.whole / kSessions) / 1e6, std::exp(logs.first_minute / kSessions) / 1e6};
}

void compare(const std::string& data_path, uint64_t seed) {
  auto data = fmt::output_file(data_path);
  fmt::print(
      "| Link | Delays | `envelope` | `lowest-rtt` | `median` | Best rival | Gain | First minute |\n"
      "|---|---|--:|--:|--:|---|--:|--:|\n");
  double log_gains = 0;
  for (const Link& link : links()) {
    std::vector<Session> sessions;
    sessions.reserve(kSessions);
    for (int i = 0; i < kSessions; ++i) sessions.emplace_back(link, ++seed);
    std::pair<double, std::string> best{INFINITY, ""};
    double best_first_minute = INFINITY;
    for (const Rival& rival : rivals()) {
      const Errors errors = score(sessions, rival);
      best = std::min(best, {errors.whole, rival.name});
      best_first_minute = std::min(best_first_minute, errors.first_minute);
    }
    const Errors envelope = score(sessions, sync::FilterKind::envelope);
    const double gain = best.first / envelope.whole;
    const double lowest = score(sessions, sync::FilterKind::lowest_rtt).whole;
    const double median = score(sessions, sync::FilterKind::median).whole;
    fmt::print("| {} | {} | {:.3f} | {:.3f} | {:.3f} | {:.3f}, {} | {:.1f}× | {:.1f}× |\n", link.name, link.description,
               envelope.whole, lowest, median, best.first, best.second, gain,
               best_first_minute / envelope.first_minute);
    data.print("\"{}\" {} {} {} {}\n", link.name, envelope.whole, best.first, lowest, median);
    log_gains += std::log(std::min(gain, 5.0));
  }
  fmt::print("\nGain overall: {:.2f}×, with no link counting for more than 5×.\n",
             std::exp(log_gains / static_cast<double>(links().size())));
}

}  // namespace
}  // namespace shardclock::accuracy

int main(int argc, char** argv) {
  try {
    if (argc < 2 || argc > 3) throw std::invalid_argument("usage: accuracy_simulation DATA_FILE [SEED]");
    shardclock::accuracy::compare(argv[1], argc == 3 ? 1000 * shardclock::parse_integer(argv[2], 0, INT32_MAX) : 0);
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
