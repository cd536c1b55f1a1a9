#include "engine/sync/poller.h"

#include "engine/sync/vote.h"

namespace shardclock::sync {
namespace {

constexpr uint8_t kBurstReplies = 5;
constexpr uint8_t kMostBurstUnanswered = 20;  // A server that is down gets the steady rate.
// The client may start one burst of its own accord in each period, and save up a few.
constexpr Nanos kBurstPeriod = 20 * kSecond;
constexpr int kBurstsSaved = 6;
// The steady interval varies by a tenth either way, which spreads out players who logged in together.
constexpr int kJitterDivisor = 10;
constexpr HostTime kAtOnce(-kTimeRange);

}  // namespace

uint64_t Poller::nonce_of(uint64_t number) const {
  static_assert(kMaxServers * kSlots <= kNonceTags);
  return siphash(seed_, uint64_t{server_}, number) * kNonceTags + server_ * kSlots + number % kSlots;
}

uint64_t Poller::send(HostTime now, const PollIntervals& intervals) {
  const uint64_t number = sent_++;
  sent_at_[number % kSlots] = now;
  answered_slots_ &= ~(1U << number % kSlots);
  if (unanswered_ < kMostBurstUnanswered) ++unanswered_;
  schedule(intervals);
  return nonce_of(number);
}

// Counts from the last request.
void Poller::schedule(const PollIntervals& intervals) {
  const uint64_t number = sent_ - 1, random = siphash(seed_, uint64_t{server_}, number, uint64_t{0});
  const Nanos most_jitter = intervals.steady / kJitterDivisor;
  const Nanos jitter = static_cast<Nanos>(random % static_cast<uint64_t>(2 * most_jitter)) - most_jitter;
  const bool bursting = burst_left_ > 0 && unanswered_ < kMostBurstUnanswered;
  due_ = sent_at_[number % kSlots] + (bursting ? intervals.burst : intervals.steady + jitter);
}

Poller::Match Poller::match(uint64_t nonce) {
  const size_t slot = nonce % kNonceTags % kSlots;
  if (sent_ <= slot) return {Outcome::unknown_nonce};
  const uint64_t newest = sent_ - 1, number = newest - (newest - slot) % kSlots;
  if (number < first_valid_ || nonce != nonce_of(number)) return {Outcome::unknown_nonce};
  if ((answered_slots_ >> slot & 1) != 0) return {Outcome::duplicate};
  answered_slots_ |= 1U << slot;
  return {Outcome::accepted, sent_at_[slot]};
}

void Poller::note_answer(const PollIntervals& intervals) {
  unanswered_ = 0;
  if (burst_left_ > 0) --burst_left_;
  if (due_ > kAtOnce) schedule(intervals);
}

void Poller::start_burst() {
  burst_left_ = kBurstReplies;
  unanswered_ = 0;
  due_ = kAtOnce;
}

bool Poller::try_burst(HostTime now, bool at_once) {
  const HostTime limit = now + kBurstsSaved * kBurstPeriod;
  bursts_paid_until_ = std::clamp(bursts_paid_until_, now, limit);
  if (bursts_paid_until_ + kBurstPeriod > limit) return false;
  bursts_paid_until_ += kBurstPeriod;
  const HostTime was_due = due_;
  start_burst();
  if (!at_once) due_ = was_due;
  return true;
}

void Poller::ask_at_once() {
  if (burst_left_ == 0) due_ = kAtOnce;
}

}  // namespace shardclock::sync
