#include "engine/netcode/cadence.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace shardclock::netcode {
namespace {

constexpr Nanos kShortestInterval = kMillisecond, kLongestInterval = 2 * kSecond;
constexpr int kTracked = 32;
// A longer silence is an outage, and the little that waiting gains is paid back when it ends.
constexpr Nanos kLongestWait = 200 * kMillisecond;

}  // namespace

void Cadence::add(ShardTime sent) {
  const Nanos gap = sent - newest_;
  if (std::abs(gap) < kShortestInterval) return;  // A copy, or another part of the same snapshot.
  if (std::abs(gap) > kLongestInterval) {
    missing_ = 0;
    newest_ = sent;
    return;
  }
  const int64_t places = intervals_in(std::abs(gap));
  if (gap < 0) {
    if (places < kTracked) missing_ &= ~(1U << places);
    return;
  }
  if (places > 0) missing_ = places < kTracked ? (missing_ << places) | ((1U << places) - 2) : 0;
  newest_ = sent;
  note_gap(gap);
}

void Cadence::note_gap(Nanos gap) {
  gaps_[gap_count_++ % gaps_.size()] = gap;
  if (gap_count_ == 1) interval_ = gap;
  if (gap_count_ % gaps_.size() != 0) return;
  std::sort(gaps_.begin(), gaps_.end());
  interval_ = gaps_[gaps_.size() / 2];
}

bool Cadence::overdue(ShardTime now, Nanos least, Nanos most) const {
  const Nanos newest_age = now - newest_, next_age = newest_age - interval_;
  if (next_age > least && next_age < least + kLongestWait) return true;
  for (uint32_t left = missing_; left != 0; left &= left - 1) {
    const Nanos age = newest_age + std::countr_zero(left) * interval_;
    if (age > least) return age <= most;
  }
  return false;
}

}  // namespace shardclock::netcode
