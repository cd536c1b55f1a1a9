#include "engine/sync/pace.h"

#include <algorithm>

namespace shardclock::sync {
namespace {

// A run is no more exact than its first exchange, so it starts again from one that is this many times quicker.
constexpr int kMuchQuicker = 4;

}  // namespace

bool PaceDetector::Run::extend(const Exchange& exchange, Nanos resolution) {
  if (!first || (exchange.t4 - exchange.t1 + resolution) * kMuchQuicker < first->t4 - first->t1) return false;
  const Nanos errors = first->server_error + exchange.server_error;
  // The first request left before its t2, and this reply came after its t3: so at least that much shard time passed.
  const auto least_shard = static_cast<double>(exchange.t3 - first->t2 - errors);
  const auto most_local = static_cast<double>(std::max<Nanos>(1, exchange.t4 - first->t1 + resolution));
  paces.least = std::max(paces.least, least_shard / most_local);
  // Likewise from the first reply to this request, if they were in that order.
  const auto most_shard = static_cast<double>(exchange.t2 - first->t3 + errors);
  const auto least_local = static_cast<double>(exchange.t1 - first->t4 - resolution);
  if (least_local > 0) paces.most = std::min(paces.most, most_shard / least_local);
  return paces.least <= paces.most;
}

void PaceDetector::add(const Exchange& exchange, Nanos resolution, bool broke) {
  const bool recent_holds = recent_.extend(exchange, resolution);
  if (!recent_holds) recent_ = {exchange};
  if (!recent_holds || !overall_.extend(exchange, resolution)) {
    overall_ = recent_;
    breaks_ = 0;
  }
  if (broke && recent_holds) {
    breaks_ = std::min(breaks_ + 1, kBreaksToConfirm);
    recent_ = {exchange};
  }
}

}  // namespace shardclock::sync
