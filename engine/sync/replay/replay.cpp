#include "engine/sync/replay/replay.h"

#include <fmt/format.h>

#include <deque>
#include <tuple>

#include "engine/sync/replay/log_reader.h"

namespace shardclock::sync {
namespace {

class Player {
 public:
  Player(const ReplayOptions& options, const std::function<void(HostTime, const Shown&)>& show)
      : every_(options.every), show_(show), clock_(1, options.tracker, kDay) {}

  void take(const LogRow& row) {
    // The t4 of an impossible row says nothing about where the log starts or ends.
    if (clock_.tracker(0).check(row.exchange) == Outcome::impossible) return count(Outcome::impossible, row);
    const auto arrived_before = [](const LogRow& a, const LogRow& b) {
      return std::tie(a.exchange.t4.ns, a.exchange.t1.ns) < std::tie(b.exchange.t4.ns, b.exchange.t1.ns);
    };
    waiting_.insert(std::upper_bound(waiting_.begin(), waiting_.end(), row, arrived_before), row);
    if (waiting_.size() > ReplayOptions::kMostRowsOutOfOrder) play_next();
  }

  ReplayCounts finish() {
    while (!waiting_.empty()) play_next();
    if (!clock_.has_time()) throw std::invalid_argument("the log holds no usable exchange");
    show_before(played_ + 1);
    return counts_;
  }

 private:
  void play_next() {
    const LogRow row = waiting_.front();
    waiting_.pop_front();
    const HostTime arrived = row.exchange.t4;
    if (!clock_.has_time()) {
      step_ = arrived;
    } else if (arrived < played_) {
      throw std::invalid_argument(fmt::format("line {}: t4 is far out of order; sort the log by t4", row.line));
    } else if ((arrived - played_) / every_ > ReplayOptions::kMostStepsBetweenRows) {
      throw std::invalid_argument(
          fmt::format("line {}: t4 is over {} steps after the one before; correct it, or take longer steps", row.line,
                      ReplayOptions::kMostStepsBetweenRows));
    }
    show_before(arrived);
    played_ = arrived;
    count(clock_.add(0, row.exchange).outcome, row);
  }

  void show_before(HostTime end) {
    for (; step_ < end; step_ += every_) show_(step_, clock_.read(step_));
  }

  void count(Outcome outcome, const LogRow& row) {
    RowCount& count = counts_[static_cast<size_t>(outcome)];
    if (count.rows++ == 0) count.first_line = row.line;
  }

  Nanos every_;
  const std::function<void(HostTime, const Shown&)>& show_;
  SyncedClock clock_;
  std::deque<LogRow> waiting_;
  HostTime step_;
  HostTime played_;
  ReplayCounts counts_;
};

}  // namespace

ReplayCounts replay(std::istream& log, const ReplayOptions& options,
                    const std::function<void(HostTime, const Shown&)>& show) {
  LogReader reader(log);
  Player player(options, show);
  while (const std::optional<LogRow> row = reader.next()) player.take(*row);
  return player.finish();
}

}  // namespace shardclock::sync
