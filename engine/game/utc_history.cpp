#include "engine/game/utc_history.h"

#include <cstdlib>
#include <limits>

#include "engine/game/compact.h"
#include "engine/time/range.h"

namespace shardclock {
namespace {

using Period = UtcHistory::Period;

// Within these, 73 years of shard time and UTC up to 2116, no sum below overflows.
constexpr Nanos kMaxShard = kTimeRange - 1, kMaxOffset = 2 * kTimeRange - 1;

constexpr bool in_bounds(ShardTime time) { return time.ns >= 0 && time.ns <= kMaxShard; }
constexpr bool in_bounds(Nanos offset) { return offset >= -kMaxOffset && offset <= kMaxOffset; }

// One period that covers the offsets of both.
Period merged(const Period& a, const Period& b) {
  const Nanos low = std::max(std::min(a.offset - a.error, b.offset - b.error), -kMaxOffset);
  const Nanos high = std::min(std::max(a.offset + a.error, b.offset + b.error), kMaxOffset);
  const Nanos middle = low + (high - low) / 2;
  return {a.from, middle, std::max(high - middle, UtcHistory::kTolerance), a.stepped};
}

}  // namespace

bool UtcHistory::observe(ShardTime time, Nanos offset, Nanos stepped) {
  if (!in_bounds(offset) || (count_ > 0 && std::abs(offset - periods().back().offset) <= kTolerance)) return false;
  return begin_period({time, offset, kTolerance, stepped});
}

UtcHistory UtcHistory::continued(ShardTime now, Nanos offset) const {
  UtcHistory copy = *this;
  if (!in_bounds(offset) || (count_ > 0 && now < periods().back().from)) return copy;
  if (count_ > 0) {
    Period& last = copy.periods_[count_ - 1];
    last.error = std::clamp(std::abs(offset - last.offset), last.error, kMaxOffset);
    if (last.error == kTolerance) return copy;
  }
  copy.begin_period({now, offset, kTolerance});
  return copy;
}

bool UtcHistory::begin_period(Period period) {
  if (!in_bounds(period.from) || (count_ > 0 && period.from < periods().back().from)) return false;
  if (count_ > 0 && period.from == periods().back().from) {
    periods_[count_ - 1].offset = period.offset;
    return true;
  }
  if (count_ == kMaxPeriods) merge_cheapest(period.from);
  period.stepped = count_ == 0 ? 0 : std::clamp<Nanos>(period.stepped, 0, period.from - periods().back().from - 1);
  periods_[count_++] = period;
  return true;
}

void UtcHistory::merge_cheapest(ShardTime now) {
  // The cost is the error that is added times how long it applies, so a flapping wall clock cannot blur the months
  // around it. It counts for less with age, because recent times are asked about most.
  const auto area = [](const Period& period, ShardTime end) {
    return static_cast<double>(period.error) * static_cast<double>(end - period.from);
  };
  size_t cheapest = 0;
  double least = std::numeric_limits<double>::infinity();
  for (size_t i = 0; i + 2 < count_; ++i) {
    const Period &a = periods_[i], &b = periods_[i + 1];
    const ShardTime end = periods_[i + 2].from;
    const double added = area(merged(a, b), end) - area(a, b.from) - area(b, end);
    if (const double cost = added / static_cast<double>(now - end + kDay); cost < least) {
      least = cost;
      cheapest = i;
    }
  }
  periods_[cheapest] = merged(periods_[cheapest], periods_[cheapest + 1]);
  std::copy(periods_.begin() + cheapest + 2, periods_.end(), periods_.begin() + cheapest + 1);
  periods_[--count_] = {};
}

ShardTime UtcHistory::end_of(size_t period) const {
  if (period + 1 == count_) return ShardTime(kMaxShard);
  return periods_[period + 1].from - periods_[period + 1].stepped - 1;
}

GameResult<Converted<WallTime>> UtcHistory::to_utc(ShardTime time) const {
  if (count_ == 0 || time < periods_[0].from) return GameError::unknown_time;
  if (!in_bounds(time)) return GameError::overflow;
  size_t index = 0;
  while (end_of(index) < time) ++index;
  const Period& period = periods_[index];
  return Converted<WallTime>{WallTime(std::max(time, period.from).ns + period.offset), period.error,
                             time < period.from ? Match::skipped : Match::once};
}

GameResult<Converted<ShardTime>> UtcHistory::to_shard(WallTime utc) const {
  if (count_ == 0 || utc.ns < -kMaxOffset) return GameError::unknown_time;
  if (utc.ns > kMaxOffset) return GameError::overflow;
  // The time within a period that is nearest to having this UTC, and whether it has it within `slack`.
  const auto nearest = [&](size_t i) {
    return std::clamp(ShardTime(utc.ns - periods_[i].offset), periods_[i].from, end_of(i));
  };
  const auto holds = [&](size_t i, Nanos slack) {
    const WallTime had(nearest(i).ns + periods_[i].offset);
    return had >= utc - slack && had <= utc + slack;
  };
  std::optional<size_t> exact, possible, first_after;
  for (size_t i = 0; i < count_; ++i) {
    if (holds(i, 0)) exact = i;
    if (holds(i, periods_[i].error)) possible = i;
    if (!first_after && periods_[i].from.ns + periods_[i].offset > utc.ns) first_after = i;
  }
  if (!possible) {
    if (!first_after) return GameError::overflow;
    if (*first_after == 0) return GameError::unknown_time;
    return Converted<ShardTime>{periods_[*first_after].from, 0, Match::skipped};
  }

  const size_t best = exact.value_or(*possible);
  Converted<ShardTime> result{nearest(best), periods_[best].error};
  for (size_t i = 0; i < count_; ++i) {
    if (!holds(i, periods_[i].error)) continue;
    const Nanos apart = std::abs(nearest(i) - result.time);
    if (apart > periods_[i].error + periods_[best].error) {
      result.match = Match::repeated;
    } else {
      result.error = std::max(result.error, apart + periods_[i].error);
    }
  }
  return result;
}

bool UtcHistory::plausible() const {
  if (count_ > kMaxPeriods) return false;
  ShardTime previous(-1);
  for (const Period& period : periods()) {
    if (!in_bounds(period.from) || !in_bounds(period.offset) || period.error < kTolerance ||
        period.error > kMaxOffset || period.stepped < 0 || period.stepped >= period.from - previous) {
      return false;
    }
    previous = period.from;
  }
  return true;
}

std::vector<uint8_t> UtcHistory::encode() const {
  CompactWriter out;
  out.number(count_);
  Period previous;
  for (const Period& period : periods()) {
    out.number(period.from - previous.from);
    out.signed_number(period.offset - previous.offset);
    out.number(period.error - kTolerance);
    out.number(period.stepped);
    previous = period;
  }
  return out.take();
}

GameResult<UtcHistory> UtcHistory::decode(std::span<const uint8_t> bytes) {
  CompactReader in(bytes);
  UtcHistory history;
  history.count_ = in.number(kMaxPeriods);
  Period previous;
  for (Period& period : std::span(history.periods_).first(history.periods().size())) {
    period.from = previous.from + in.time(kMaxShard - previous.from.ns);
    const Nanos change = in.signed_number();
    if (!in.require(change >= -kMaxOffset - previous.offset && change <= kMaxOffset - previous.offset)) break;
    period.offset = previous.offset + change;
    period.error = kTolerance + in.time(kMaxOffset);
    period.stepped = in.time();
    previous = period;
  }
  in.require(history.plausible());
  return in.finish(history);
}

}  // namespace shardclock
