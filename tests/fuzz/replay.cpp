// Logs of any content. Each is played, with sound readings, or refused in plain words.
#include "engine/sync/replay/replay.h"

#include <algorithm>
#include <sstream>

#include "engine/sync/replay/netcode_replay.h"
#include "tests/fuzz/fuzz.h"

namespace shardclock::fuzz {
namespace {

struct SeenEnough {};

// Good rows, with any number or any text among them.
std::string any_log(FuzzedDataProvider& input, const std::string& header) {
  const std::string separator(1, input.PickValueInArray({',', ';', '\t', ' '}));
  std::string log = input.ConsumeRandomLengthString(40);
  if (input.ConsumeBool()) {
    for (const char c : "\n" + header + "\n") log += c == ',' ? separator[0] : c;
  }
  int64_t sent = any_magnitude(input) / 4, offset = any_magnitude(input) / 4;
  while (input.remaining_bytes() > 0) {
    sent += input.ConsumeIntegral<int8_t>() * 30 * kMillisecond;
    const int64_t stamped = sent + offset + input.ConsumeIntegral<uint8_t>() * 100 * kMicrosecond;
    int64_t row[] = {sent, stamped, stamped, sent + input.ConsumeIntegral<uint8_t>() * kMillisecond};
    const auto twist = input.ConsumeIntegralInRange(0, 15);
    if (twist == 1) damage(input, row, sizeof row);
    if (twist == 2) offset = any_magnitude(input) / 4;
    std::string line;
    for (const int64_t stamp : row) line += (line.empty() ? "" : separator) + std::to_string(stamp);
    if (header.ends_with("shot")) line += separator + (input.ConsumeBool() ? "1" : "0");
    if (twist == 3) {
      const auto at = input.ConsumeIntegralInRange<size_t>(0, line.size());
      line.insert(at, input.ConsumeRandomLengthString(40));
    }
    log += line + "\n";
  }
  return log;
}

constexpr int64_t kMostSteps = 300;

std::istringstream log_with(FuzzedDataProvider& input, const std::string& header) {
  return std::istringstream(input.ConsumeBool() ? any_log(input, header) : input.ConsumeRemainingBytesAsString());
}

void play_exchanges(FuzzedDataProvider& input, Nanos every) {
  sync::ReplayOptions options{.every = every};
  options.tracker.filter =
      input.PickValueInArray({sync::FilterKind::envelope, sync::FilterKind::lowest_rtt, sync::FilterKind::median});
  std::istringstream log = log_with(input, "t1,t2,t3,t4");
  int64_t steps = 0;
  HostTime first;
  sync::replay(log, options, [&](HostTime local, const sync::Shown& shown) {
    if (steps == 0) first = local;
    REQUIRE(local == first + steps * every);
    REQUIRE(shown.earliest <= shown.time && shown.time <= shown.latest);
    if (++steps == kMostSteps) throw SeenEnough();
  });
  REQUIRE(steps > 0);
}

void play_packets(FuzzedDataProvider& input, Nanos every) {
  std::istringstream log = log_with(input, "sent_ns,other,arrived_ns,known_ns");
  int64_t steps = 0;
  Nanos last = 0;
  sync::replay_pace(log, {.every = every}, [&](ShardTime now, Nanos delay) {
    REQUIRE(now.ns % every == 0 && (steps == 0 || std::abs(delay - last) <= every / 10));
    last = delay;
    if (++steps == kMostSteps) throw SeenEnough();
  });
}

void play_inputs(FuzzedDataProvider& input) {
  std::istringstream log = log_with(input, "claimed_ns,echo_ns,other,arrived_ns,shot");
  ShardTime last = netcode::kUnknown;
  sync::replay_referee(log, kSecond, [&](const netcode::Input& row, const netcode::Judgement& judgement, uint64_t) {
    REQUIRE(judgement.granted >= last && judgement.granted >= row.arrived - kSecond);
    last = judgement.granted;
  });
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  const auto every = input.PickValueInArray<Nanos>({250 * kMillisecond, 1, kDay});
  try {
    switch (input.ConsumeIntegralInRange(0, 2)) {
      case 0: play_exchanges(input, every); break;
      case 1: play_packets(input, every); break;
      default: play_inputs(input);
    }
  } catch (const std::invalid_argument& error) {
    const std::string_view message = error.what();  // It goes to a terminal.
    REQUIRE(message.size() < 200 && std::all_of(message.begin(), message.end(), [](char c) { return c >= ' '; }));
  } catch (const SeenEnough&) {
  }
  return 0;
}

}  // namespace shardclock::fuzz
