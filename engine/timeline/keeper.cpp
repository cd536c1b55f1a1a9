#include "engine/timeline/keeper.h"

#include <cstdlib>

namespace shardclock {
namespace {

// The kernel does not know its NTP daemon's stratum. This is that of a host that uses public servers.
constexpr uint8_t kHostStratum = 3;
// NTP clients ignore a server that is more than a second from UTC, so one that far off is better called local.
constexpr Nanos kMaxUtcError = 500 * kMillisecond;

}  // namespace

Rate host_rate(const HostNtp& ntp) {
  // No crystal is further off than this: the NTP daemon is in the middle of a slew, which must not last the boot.
  return std::abs(ntp.rate.scaled) <= kDefaultDrift.scaled ? ntp.rate : Rate{};
}

Keeper::Keeper(const Publication& start, const KeeperOptions& options)
    : options_(options), publication_(start), watch_(start.suspended), jumps_(options.jump_threshold) {}

const Publication& Keeper::turn(const ClockSample& now, ShardTime durable_until) {
  absorb(watch_.observe(now), now.host, publication_.mapping, events_);

  // The floor is the boot's one rate, unless this host was steering earlier in the boot.
  Mapping& mapping = publication_.mapping;
  const Rate rate = mapping.floor_rate() == kSlowestRate ? host_rate(now.ntp) : mapping.floor_rate();
  mapping = mapping.extended(now.host, rate, rate);

  // A root is the authority, so it has no error while its keeper lives.
  publication_.decay = {.heartbeat = now.host, .lapse = options_.max_drift};
  publication_.facts.state = State::synced;
  publication_.facts.error = 0;
  publication_.facts.hops = 0;
  if (options_.host != 0) publication_.facts.root = options_.host;
  const ShardTime time = mapping.at(now.host);
  count_wall_jump(jumps_.observe(time, now.wall), events_);
  describe_wall(now, time, publication_.facts);
  publication_.durable_until = std::max(publication_.durable_until, durable_until);
  publication_.cycle_scale = watch_.cycle_scale();
  publication_.suspended = watch_.suspended();
  return publication_;
}

void absorb(const HostChange& change, HostTime now, Mapping& mapping, KeeperEvents& events) {
  if (change.stepped_back > 0) {
    mapping = mapping.stepped(mapping.at(now + change.stepped_back) - mapping.at(now));
    ++events.backward_jumps;
  }
  mapping = mapping.stepped(change.slept);
  if (change.gap > 0) ++events.forward_jumps;
}

void count_wall_jump(const std::optional<WallJump>& jump, KeeperEvents& events) {
  if (!jump) return;
  ++(jump->size > 0 ? events.wall_jumps_forward : events.wall_jumps_backward);
  events.last_wall_jump = *jump;
}

void describe_wall(const ClockSample& now, ShardTime time, ClockFacts& facts) {
  const bool knows_utc = now.ntp.synced && now.ntp.max_error <= kMaxUtcError;
  facts.utc_offset = now.wall.ns - time.ns;
  facts.stratum = knows_utc ? kHostStratum : kLocalStratum;
  facts.leap = knows_utc ? now.ntp.leap : Leap::none;
  facts.utc_error = knows_utc ? static_cast<uint16_t>((now.ntp.max_error << 16) / kSecond) : 0;
}

}  // namespace shardclock
