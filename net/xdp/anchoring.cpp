#include "net/xdp/anchoring.h"

#include <cmath>
#include <utility>

namespace shardclock::xdp {
namespace {

// The kernel lets the tick be changed by a tenth, with a frequency offset and an adjtime() slew of 500 ppm each on
// top. With boot time that much slow, host time runs 11.3% faster than it.
constexpr Rate kMaxSlew = Rate::from_ppm(115'000);

Rate compose(Rate a, Rate b) { return {a.scaled + b.scaled + a.gain(b.scaled)}; }

// Nothing across a suspend.
std::optional<Rate> rate_between(const ClockPair& from, const ClockPair& to) {
  const Nanos elapsed = to.boot - from.boot, gain = to.host - from.host - elapsed;
  if (elapsed <= 0 || std::abs(gain) > kMaxSlew.gain(elapsed)) return std::nullopt;
  return Rate{std::llround(std::ldexp(static_cast<double>(gain) / static_cast<double>(elapsed), 32))};
}

}  // namespace

std::optional<ClockPair> read_clock_pair(const HostClock& clock) {
  // The narrowest of a few tries: the first runs on cold caches, and any may be interrupted.
  constexpr int kTries = 4;
  Nanos narrowest = 400;
  std::optional<ClockPair> best;
  for (int attempt = 0; attempt < kTries; ++attempt) {
    const HostTime before = clock.now();
    const BootTime boot(read_kernel_clock(CLOCK_BOOTTIME) - clock.boottime_offset());
    const Nanos width = clock.now() - before;
    if (width > narrowest) continue;
    narrowest = width;
    best = {boot, before + width / 2};
  }
  return best;
}

std::optional<Rate> RateMeter::observe(const ClockPair& now) {
  const ClockPair last = last_.value_or(now);
  last_ = now;
  const Nanos elapsed = now.boot - last.boot;
  const bool predicted = rate_ && std::abs(now.host - last.host - elapsed - rate_->gain(elapsed)) <= kMaxMiss;
  if (!predicted) {
    older_ = newer_ = last;
  } else if (last.boot - newer_.boot >= kBaseline) {
    older_ = std::exchange(newer_, last);
  }
  rate_ = rate_between(older_, now);
  return predicted ? rate_ : std::nullopt;
}

Anchor make_anchor(const Publication& publication, const ClockPair& now, Rate host_rate) {
  if (publication.facts.state == State::unsynced) return {};
  const Mapping& mapping = publication.mapping;
  // Lines are far longer than an anchor's life, so it meets at most one change of line.
  const HostTime end = now.host + Anchor::kLife + host_rate.gain(Anchor::kLife);
  const HostTime line_end =
      std::clamp(now.host < mapping.pending_from ? mapping.pending_from : mapping.horizon, now.host, end);
  const Rate rate = compose(host_rate, mapping.line_at(now.host).rate);
  const Rate next_rate = compose(host_rate, mapping.line_at(end).rate);

  Anchor anchor{.from = now.boot,
                .until = now.boot + Anchor::kLife,
                .shard = mapping.at(now.host),
                .rate = rate,
                .next_line_at = now.boot + (line_end - now.host) * Anchor::kLife / (end - now.host),
                .rate_change = {next_rate.scaled - rate.scaled},
                .max_slew = {kMaxSlew.scaled + std::abs(host_rate.scaled)},
                .facts = publication.facts};
  publication.decay.apply(end, mapping.horizon, anchor.facts);
  anchor.facts.error += Anchor::kTolerance;
  return anchor;
}

bool continues(const Publication& before, const Publication& after, HostTime now) {
  const HostTime end = now + Anchor::kLife;
  const auto moved = [&](HostTime at) {
    return after.mapping.at(at) - before.mapping.at(at) > Anchor::kTolerance / 10;
  };
  const ClockFacts &was = before.facts, &is = after.facts;
  return !moved(now) && !moved(end) && was.timeline == is.timeline && was.state == is.state && was.root == is.root &&
         was.term == is.term && before.lineage == after.lineage &&
         std::abs(was.utc_offset - is.utc_offset) < Anchor::kLife;
}

}  // namespace shardclock::xdp
