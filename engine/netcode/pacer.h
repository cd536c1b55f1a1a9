// The pacer: how far ahead of shard time to send inputs, or how far behind it to draw snapshots.
//
// It minimises delay plus a price for each late packet. Its target is the link's base delay plus the cheapest margin
// for its jitter, or the height of a spike that is due. The delay moves towards the target at a tenth of real time, so
// the paced time runs at 0.9 to 1.1 and never back. It has no socket, thread or clock, and never allocates.
#pragma once

#include "engine/netcode/base_delay.h"
#include "engine/netcode/cadence.h"
#include "engine/netcode/margin.h"
#include "engine/netcode/periodic_spikes.h"

namespace shardclock::netcode {

// The numbers are those of the C API.
enum class Stream : uint8_t { inputs = 0, snapshots = 1 };

class Pacer {
 public:
  // The penalty is the delay that is as bad as 1% of packets being late.
  static constexpr Nanos kDefaultPenalty = 20 * kMillisecond, kLeastPenalty = 100 * kMicrosecond,
                         kMostPenalty = kSecond;
  // A packet that seems to have taken longer, or to have come this long before it left, was timed across a step.
  static constexpr Nanos kLongestDelay = 10 * kSecond;

  explicit Pacer(Stream stream, Nanos penalty = kDefaultPenalty);

  // Takes any values, in any order. `now` is when the caller learnt of the arrival. Returns whether it was usable.
  bool add(ShardTime sent, ShardTime arrived, ShardTime now);
  // The shard time to aim an input at, or to draw. `now` is usable(); one before the last counts as the last.
  ShardTime advance(ShardTime now);
  // From kLeastPenalty to kMostPenalty.
  void set_penalty(Nanos penalty);

  // As of the last advance(). Snapshots are drawn one send interval further back than this.
  Nanos delay() const { return delay_; }
  Nanos interval() const { return cadence_.interval(); }
  // The mean difference between one delay and the next, as in RFC 3550.
  Nanos jitter() const { return to_nanos(jitter_); }
  // Of about the last 1,000 packets.
  double late_share() const { return late_share_; }
  uint64_t samples() const { return samples_; }
  uint64_t late_samples() const { return late_samples_; }

 private:
  static constexpr Nanos kDelayBeforeSamples = 100 * kMillisecond;
  // Past delays are kept in slots of 2^25 ns (34 ms), to tell whether an input was late when its report comes.
  static constexpr int kSlotShift = 25;
  static constexpr int64_t kSlots = 64;

  Millis price() const { return 100 * to_millis(penalty_); }
  Nanos target(ShardTime now) const;
  bool awaits_snapshot(ShardTime now, Nanos slew) const;
  void remember_delay(ShardTime now);
  Millis delay_at(ShardTime time) const;
  void count(Millis delay, bool late);

  Stream stream_;
  Nanos penalty_;
  bool started_ = false;
  ShardTime now_;
  Nanos delay_ = kDelayBeforeSamples;
  Nanos stretch_ = 0;        // The part of the delay that waits for an overdue snapshot.
  Nanos interpolation_ = 0;  // The send interval, slewed.

  uint64_t samples_ = 0;
  uint64_t late_samples_ = 0;
  Millis last_delay_ = 0;
  Millis jitter_ = 0;
  double late_share_ = 0;

  BaseDelay base_;
  Cadence cadence_;
  PeriodicSpikes spikes_;
  std::array<float, kSlots> past_delays_{};
  Margin margin_;
};

}  // namespace shardclock::netcode
