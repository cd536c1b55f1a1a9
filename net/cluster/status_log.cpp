#include "net/cluster/status_log.h"

#include <spdlog/spdlog.h>

#include "engine/shm/status_text.h"
#include "engine/text/units.h"
#include "engine/timeline/downtime.h"

namespace shardclock::cluster {

using Origin = Resumption::Origin;

StatusLog::StatusLog(const Resumption& resumed) : origin_(resumed.origin) {
  if (resumed.dropped_timeline == 0) return;
  spdlog::warn("timeline {} was made from an empty state directory in this boot; the stored timeline {} replaces it",
               format_timeline(resumed.dropped_timeline), format_timeline(resumed.publication.facts.timeline));
}

void StatusLog::note(const Status& status, const KeeperEvents& events, const Reading& now) {
  if (status.etcd != status_.etcd && status.etcd >= EtcdState::ok) {
    spdlog::log(status.etcd == EtcdState::ok ? spdlog::level::info : spdlog::level::warn, "{}", describe_etcd(status));
  }
  for (const UpstreamStatus& upstream : status.upstreams()) note_upstream(upstream);
  note_events(events);
  note_steps(status);
  note_hold(status);
  if (now.has_time() && (now.facts.state != facts_.state || rank_of(now.facts) != rank_of(facts_))) {
    status.role == Role::lone ? note_lone_start(now) : note_root(now);
  }
  if (status.owed > 0 && status_.owed == 0) spdlog::warn("{}", describe_debt(status.owed));
  if (status.owed == 0 && status_.owed > 0) spdlog::info("no downtime is owed any more");
  if (status.raw_clock_error != Rate{} && status_.raw_clock_error == Rate{}) {
    spdlog::warn("{}", describe_raw_clock(status.raw_clock_error));
  }
  status_ = status;
  events_ = events;
  facts_ = now.facts;
}

void StatusLog::note_events(const KeeperEvents& events) const {
  if (events.backward_jumps != events_.backward_jumps)
    spdlog::warn("the host's clock stepped back; shard time did not");
  if (events.forward_jumps != events_.forward_jumps)
    spdlog::warn("the host or the daemon was paused; shard time went on");
  if (events.wall_jumps_backward + events.wall_jumps_forward !=
      events_.wall_jumps_backward + events_.wall_jumps_forward) {
    spdlog::warn("the wall clock jumped by {} to {}; shard time did not move",
                 format_duration(events.last_wall_jump.size), format_time(events.last_wall_jump.after));
  }
}

void StatusLog::note_steps(const Status& status) {
  if (const Nanos counted = status.counted - std::exchange(counted_, status.counted); counted > 0) {
    spdlog::log(counted > DowntimeAccount::kShortGap ? spdlog::level::warn : spdlog::level::info,
                "counting {} of downtime", format_duration(counted));
  }
  if (status.steps != status_.steps)
    spdlog::warn("stepped forward by {}", format_duration(status.stepped - status_.stepped));
}

void StatusLog::note_hold(const Status& status) {
  if (status.hold == Hold::no_source || status.hold == Hold::storing) return;
  if (std::exchange(announced_hold_, status.hold) == status.hold || status.hold == Hold::none) return;
  if (status.hold == Hold::confirming) return spdlog::info("{}", describe_hold(status));
  // After an ordinary reboot, the mark is a few seconds ahead.
  if (status.hold == Hold::ahead && std::abs(status.offset) <= Record::kLead) {
    return spdlog::info("unsynced for {}, until the cluster's time passes this host's mark",
                        format_duration(std::abs(status.offset)));
  }
  spdlog::warn("{}", describe_hold(status));
}

void StatusLog::note_lone_start(const Reading& now) const {
  if (facts_.state != State::unsynced) return;
  const char* verb = origin_ == Origin::nothing   ? "created"
                     : origin_ == Origin::segment ? "continued"
                     : origin_ == Origin::record  ? "continued from its record"
                                                  : "resumed after a reboot";
  const bool created = origin_ == Origin::nothing;
  spdlog::log(created ? spdlog::level::warn : spdlog::level::info, "timeline {} {} at {}, {} ticks a second{}",
              format_timeline(now.facts.timeline), verb, format_time(now.time), format_tick_rate(now.facts.tick_rate),
              created ? "; if this host had one, restart it with the state directory that holds it" : "");
}

void StatusLog::note_root(const Reading& now) const {
  const ClockFacts& facts = now.facts;
  if (facts.state == State::holdover) {
    spdlog::warn("in holdover from root {:08x} of term {}: time goes on, and its bound widens", facts.root, facts.term);
  } else {
    spdlog::info("{} timeline {} at {}: root {:08x}, term {}", facts.hops == 0 ? "leading" : "synced to",
                 format_timeline(facts.timeline), format_time(now.time), facts.root, facts.term);
  }
}

void StatusLog::note_upstream(const UpstreamStatus& upstream) const {
  const auto same = [&](const UpstreamStatus& other) { return other.address.view() == upstream.address.view(); };
  const std::span<const UpstreamStatus> known = status_.upstreams();
  const auto before = std::find_if(known.begin(), known.end(), same);
  // One that has only just been added is not yet worth calling silent.
  constexpr uint64_t kFairChance = 20;
  const auto is_new = [](const UpstreamStatus& each) {
    return each.state == UpstreamState::silent && each.sent < kFairChance;
  };
  if (is_new(upstream) || (before != known.end() && before->state == upstream.state && !is_new(*before))) return;
  const bool fault = refused(upstream.state) || upstream.state == UpstreamState::silent;
  const bool misplaced =
      upstream.measured && (upstream.state == UpstreamState::ahead || upstream.state == UpstreamState::behind);
  spdlog::log(fault ? spdlog::level::warn : spdlog::level::info, "upstream {}: {}: {}{}", upstream.address.view(),
              name(upstream.state), wording(upstream.state).meaning,
              misplaced ? ", by " + format_duration(std::abs(upstream.offset)) : "");
}

}  // namespace shardclock::cluster
