#include "engine/sync/replay/replay.h"

#include <utility>

namespace shardclock::sync {
namespace {

struct ExchangeRow {
  Exchange exchange;
  uint64_t line = 0;

  int64_t time() const { return exchange.t4.ns; }
  std::pair<int64_t, int64_t> order() const { return {time(), exchange.t1.ns}; }
};

}  // namespace

ReplayCounts replay(std::istream& log, const ReplayOptions& options,
                    const std::function<void(HostTime, const Shown&)>& show) {
  LogReader reader(log, {"t1", "t2", "t3", "t4"});
  SyncedClock clock(1, options.tracker, kDay);
  ReplayCounts counts;
  const auto count = [&](Outcome outcome, uint64_t line) { counts[static_cast<size_t>(outcome)].add(line); };
  Playback<ExchangeRow> playback(
      "t4", options.every,
      {.first_step = [](int64_t first_row) { return first_row; },
       .play = [&](const ExchangeRow& row) { count(clock.add(0, row.exchange).outcome, row.line); },
       .show = [&](int64_t step) { show(HostTime(step), clock.read(HostTime(step))); }});
  while (reader.next()) {
    const Exchange exchange{HostTime(reader.nanos(0)), ShardTime(reader.nanos(1)), ShardTime(reader.nanos(2)),
                            HostTime(reader.nanos(3))};
    // The t4 of an impossible row says nothing about where the log starts or ends.
    if (clock.tracker(0).check(exchange) == Outcome::impossible) {
      count(Outcome::impossible, reader.line());
    } else {
      playback.take({exchange, reader.line()});
    }
  }
  if (!playback.finish()) throw std::invalid_argument("the log holds no usable exchange");
  return counts;
}

}  // namespace shardclock::sync
