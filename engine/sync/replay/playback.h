// What the replays share: putting a log's rows in order, and stepping through time between them, in constant memory.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <functional>

#include "engine/sync/replay/log_reader.h"
#include "engine/time/time.h"

namespace shardclock::sync {

struct RowCount {
  uint64_t rows = 0;
  uint64_t first_line = 0;

  void add(uint64_t line) {
    if (rows++ == 0) first_line = line;
  }
};

// A Row has `line`, `time()` in nanoseconds within ±2^61, and `order()`, which starts with the time.
template <class Row>
class Playback {
 public:
  // Rows are put in order, if none is further than this from its place.
  static constexpr size_t kMostRowsOutOfOrder = 4096;
  // A longer silence is a mistyped time, and would print without end.
  static constexpr int64_t kMostStepsBetweenRows = 10'000'000;

  struct Actions {
    std::function<int64_t(int64_t first_row)> first_step;
    std::function<void(const Row&)> play;
    std::function<void(int64_t step)> show;  // After every row up to that time, and before any later one.
  };

  // `column` names the rows' time in messages.
  Playback(std::string_view column, Nanos every, Actions actions)
      : column_(column), every_(every), actions_(std::move(actions)) {}

  void take(const Row& row) {
    const auto before = [](const Row& a, const Row& b) { return a.order() < b.order(); };
    waiting_.insert(std::upper_bound(waiting_.begin(), waiting_.end(), row, before), row);
    if (waiting_.size() > kMostRowsOutOfOrder) play_next();
  }

  // Returns false if there was no row.
  bool finish() {
    while (!waiting_.empty()) play_next();
    if (started_) show_before(played_ + 1);
    return started_;
  }

 private:
  void play_next() {
    const Row row = waiting_.front();
    waiting_.pop_front();
    if (!started_) {
      step_ = actions_.first_step(row.time());
    } else if (row.time() < played_) {
      fail_at(row.line, fmt::format("{0} is far out of order; sort the log by {0}", column_));
    } else if ((row.time() - played_) / every_ > kMostStepsBetweenRows) {
      fail_at(row.line, fmt::format("{} is over {} steps after the one before; correct it, or take longer steps",
                                    column_, kMostStepsBetweenRows));
    }
    started_ = true;
    show_before(row.time());
    played_ = row.time();
    actions_.play(row);
  }

  void show_before(int64_t end) {
    for (; step_ < end; step_ += every_) actions_.show(step_);
  }

  std::string_view column_;
  Nanos every_;
  Actions actions_;
  std::deque<Row> waiting_;
  bool started_ = false;
  int64_t step_ = 0;
  int64_t played_ = 0;
};

}  // namespace shardclock::sync
