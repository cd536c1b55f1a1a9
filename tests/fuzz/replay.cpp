// Logs of any content. Each is played, with sound readings, or refused in plain words.
#include "engine/sync/replay/replay.h"

#include <algorithm>
#include <sstream>

#include "tests/fuzz/fuzz.h"

namespace shardclock::fuzz {
namespace {

struct SeenEnough {};

// Good rows, with any number or any text among them.
std::string any_log(FuzzedDataProvider& input) {
  const std::string separator(1, input.PickValueInArray({',', ';', '\t', ' '}));
  std::string log = input.ConsumeRandomLengthString(40);
  if (input.ConsumeBool()) log += "\nt1" + separator + "t2" + separator + "t3" + separator + "t4\n";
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
    if (twist == 3) {
      const auto at = input.ConsumeIntegralInRange<size_t>(0, line.size());
      line.insert(at, input.ConsumeRandomLengthString(40));
    }
    log += line + "\n";
  }
  return log;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  sync::ReplayOptions options{.every = input.PickValueInArray<Nanos>({250 * kMillisecond, 1, kDay})};
  options.tracker.filter =
      input.PickValueInArray({sync::FilterKind::envelope, sync::FilterKind::lowest_rtt, sync::FilterKind::median});
  std::istringstream log(input.ConsumeBool() ? any_log(input) : input.ConsumeRemainingBytesAsString());
  int64_t steps = 0;
  HostTime first;
  try {
    sync::replay(log, options, [&](HostTime local, const sync::Shown& shown) {
      if (steps == 0) first = local;
      REQUIRE(local == first + steps * options.every);
      REQUIRE(shown.earliest <= shown.time && shown.time <= shown.latest);
      if (++steps == 300) throw SeenEnough();
    });
    REQUIRE(steps > 0);
  } catch (const std::invalid_argument& error) {
    const std::string_view message = error.what();  // It goes to a terminal.
    REQUIRE(message.size() < 200 && std::all_of(message.begin(), message.end(), [](char c) { return c >= ' '; }));
  } catch (const SeenEnough&) {
  }
  return 0;
}

}  // namespace shardclock::fuzz
