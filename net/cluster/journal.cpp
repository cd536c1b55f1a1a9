#include "net/cluster/journal.h"

#include <spdlog/spdlog.h>

#include "engine/text/units.h"

namespace shardclock {

void log_new_events(const KeeperEvents& before, const KeeperEvents& after) {
  if (after.backward_jumps != before.backward_jumps) spdlog::warn("the host's clock stepped back; shard time did not");
  if (after.forward_jumps != before.forward_jumps)
    spdlog::warn("the host or the daemon was paused; shard time went on");
  if (after.wall_jumps_backward + after.wall_jumps_forward != before.wall_jumps_backward + before.wall_jumps_forward) {
    spdlog::warn("the wall clock jumped by {} to {}; shard time did not move",
                 format_duration(after.last_wall_jump.size), format_time(after.last_wall_jump.after));
  }
}

bool RecordWriter::write(const Record& record) {
  try {
    save_record(disk_, record);
    if (std::exchange(failing_, false)) spdlog::info("the record is being written again");
  } catch (const SystemError& error) {
    failures_.add();
    if (!std::exchange(failing_, true))
      spdlog::error("time goes on, but a reboot could take it back: {}", error.what());
  }
  return !failing_;
}

namespace cluster {

void Journal::note(const Status& status, const Reading& now) {
  if (status.etcd != status_.etcd && status.etcd >= EtcdState::ok) {
    const std::string_view detail = status.etcd_detail.view();
    spdlog::log(status.etcd == EtcdState::ok ? spdlog::level::info : spdlog::level::warn, "etcd {}{}",
                wording(status.etcd).meaning, detail.empty() ? "" : fmt::format(" ({})", detail));
  }
  for (const UpstreamStatus& upstream : status.upstreams()) note_upstream(upstream);
  if (status.steps != status_.steps) {
    spdlog::warn("stepped forward by {} to catch up", format_duration(status.stepped - status_.stepped));
  }
  note_place(status, now);
  status_ = status;
  facts_ = now.facts;
}

void Journal::note_place(const Status& status, const Reading& now) {
  const ClockFacts& facts = now.facts;
  if (!now.has_time()) {
    if (status.hold != Hold::ahead && status.hold != Hold::behind) return;
    if (std::exchange(announced_hold_, status.hold) == status.hold) return;
    spdlog::warn("unsynced, {} {}: {}", format_duration(std::abs(status.offset)), name(status.hold),
                 wording(status.hold).meaning);
    return;
  }
  announced_hold_ = Hold::none;
  if (facts.state == facts_.state && rank_of(facts) == rank_of(facts_)) return;
  if (facts.state == State::holdover) {
    spdlog::warn("in holdover from root {:08x} of term {}: time goes on, and its bound widens", facts.root, facts.term);
  } else {
    spdlog::info("{} timeline {} at {}: root {:08x}, term {}", facts.hops == 0 ? "leading" : "synced to",
                 format_timeline(facts.timeline), format_time(now.time), facts.root, facts.term);
  }
}

void Journal::note_upstream(const UpstreamStatus& upstream) {
  const auto same = [&](const UpstreamStatus& other) { return other.address.view() == upstream.address.view(); };
  const std::span<const UpstreamStatus> known = status_.upstreams();
  const auto before = std::find_if(known.begin(), known.end(), same);
  // One that has only just been added is not yet worth calling silent.
  constexpr uint64_t kFairChance = 20;
  const auto is_new = [](const UpstreamStatus& each) {
    return each.standing == Standing::silent && each.sent < kFairChance;
  };
  if (is_new(upstream) || (before != known.end() && before->standing == upstream.standing && !is_new(*before))) return;
  const bool fault = refused(upstream.standing) || upstream.standing == Standing::silent;
  const bool misplaced =
      upstream.measured && (upstream.standing == Standing::ahead || upstream.standing == Standing::behind);
  spdlog::log(fault ? spdlog::level::warn : spdlog::level::info, "upstream {}: {}: {}{}", upstream.address.view(),
              name(upstream.standing), wording(upstream.standing).meaning,
              misplaced ? ", by " + format_duration(std::abs(upstream.offset)) : "");
}

}  // namespace cluster
}  // namespace shardclock
