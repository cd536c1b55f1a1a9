#include "engine/shm/stats.h"

#include <functional>
#include <numeric>

namespace shardclock {
namespace {

template <class Operation>
Tally& combine(Tally& into, const Tally& other, Operation operation) {
  std::transform(into.verdicts.begin(), into.verdicts.end(), other.verdicts.begin(), into.verdicts.begin(), operation);
  std::transform(into.dwell.begin(), into.dwell.end(), other.dwell.begin(), into.dwell.begin(), operation);
  into.dwell_total = operation(into.dwell_total, other.dwell_total);
  into.kernel_drops = operation(into.kernel_drops, other.kernel_drops);
  return into;
}

RowStats read_row(const CounterRow& row) {
  Tally tally{.dwell_total = row.dwell_total.get(), .kernel_drops = row.kernel_drops.get()};
  for (size_t i = 0; i < kVerdictCount; ++i) tally.verdicts[i] = row.verdicts[i].get();
  for (size_t i = 0; i < kHistogramBuckets; ++i) tally.dwell[i] = row.dwell[i].get();
  return {static_cast<Transport>(row.transport.get()), static_cast<int>(row.core.get()), tally};
}

}  // namespace

uint64_t Tally::received() const { return std::accumulate(verdicts.begin(), verdicts.end(), uint64_t{0}); }

Nanos Tally::dwell_quantile(double fraction) const {
  const double wanted = fraction * std::accumulate(dwell.begin(), dwell.end(), 0.0);
  double seen = 0;
  for (size_t bucket = 0; bucket < kHistogramBuckets; ++bucket) {
    seen += static_cast<double>(dwell[bucket]);
    if (seen > 0 && seen >= wanted) return histogram_limit(bucket);
  }
  return 0;
}

Tally& Tally::operator+=(const Tally& other) { return combine(*this, other, std::plus()); }
Tally& Tally::operator-=(const Tally& earlier) { return combine(*this, earlier, std::minus()); }

std::string RowStats::label() const {
  return name(transport) + (core == CounterRow::kNoCore ? "" : " " + std::to_string(core));
}

Stats read_stats(const CountersSegment& counters) {
  Stats stats{.started = HostTime(static_cast<int64_t>(counters.started.get())),
              .pid = static_cast<int>(counters.pid.get()),
              .record_failures = counters.record_failures.get(),
              .disk = static_cast<DiskState>(counters.disk.get()),
              .dropped_log_lines = counters.dropped_log_lines.get(),
              .keeper = counters.keeper.load_or_empty(),
              .cluster = counters.cluster.load_or_empty()};
  const size_t count = std::min<size_t>(counters.row_count.load(), CountersSegment::kMaxRows);
  for (size_t i = 0; i < count; ++i) stats.total += stats.rows.emplace_back(read_row(counters.rows[i])).tally;
  return stats;
}

}  // namespace shardclock
