#include "engine/replication/command_queue.h"

namespace shardclock::cluster {
namespace {

using Outcome = CommandResult::Outcome;

constexpr Nanos kAskAgainAfter = 200 * kMillisecond;
// A result is kept for as long as its command can still be asked, so that the answer never changes.
constexpr Nanos kKeepResults = 2 * CommandQueue::kTimeout;
constexpr size_t kMaxEntries = 1024;

}  // namespace

void CommandQueue::Entry::reaches(const Rank& root) {
  several_roots = several_roots || first_root.value_or(root) != root;
  first_root = root;
}

CommandQueue::Entry* CommandQueue::find(uint64_t id) {
  const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) { return entry.command.id == id; });
  return found == entries_.end() ? nullptr : &*found;
}

void CommandQueue::submit(const Command& command, HostTime now) { entries_.push_back({command, 0, now, now}); }

std::optional<CommandResult> CommandQueue::take_result(uint64_t id) {
  const Entry* entry = find(id);
  if (entry == nullptr) return CommandResult::unknown(id, "the daemon was paused");
  if (!entry->result) return std::nullopt;
  if (entry->result->outcome == Outcome::no_majority && entry->several_roots) {
    return CommandResult::unknown(id, "the root changed, and the new one has no majority");
  }
  return entry->result;
}

void CommandQueue::receive(const Command& command, uint32_t from, HostTime now) {
  Entry* entry = find(command.id);
  if (entry == nullptr) {
    if (entries_.size() < kMaxEntries) entries_.push_back({command, from, now, now});
    return;
  }
  // Hosts that follow each other in a loop would keep a command alive between them.
  if (entry->asker == 0 || now - entry->since > kTimeout) return;
  entry->asker = from;
  entry->asked_at = now;
  entry->result_sent = false;
}

void CommandQueue::receive(const CommandResult& result) {
  if (Entry* entry = find(result.id); entry != nullptr && !entry->result) entry->result = result;
}

CommandQueue::Entry* CommandQueue::next() {
  const auto found = std::ranges::find_if(entries_, [](const Entry& entry) { return !entry.result; });
  return found == entries_.end() ? nullptr : &*found;
}

void CommandQueue::turn(const Contact* source, Contacts& contacts, HostTime now) {
  std::erase_if(entries_, [&](const Entry& entry) {
    const bool abandoned = entry.asker != 0 && !entry.result && std::abs(now - entry.asked_at) > Contacts::kFresh;
    return abandoned || std::abs(now - entry.since) > kKeepResults;
  });
  for (Entry& entry : entries_) {
    const uint64_t id = entry.command.id;
    if (entry.asker == 0 && !entry.result && now - entry.since > kTimeout) {
      entry.result = entry.first_root
                         ? CommandResult::unknown(id, "no majority has confirmed it in time")
                         : CommandResult{id, Outcome::refused,
                                         "this host is not in touch with a root that takes commands (one of "
                                         "release 0.1.0 does not), so nothing was changed; see `shardclock stats`"};
    }
    if (entry.result) {
      if (entry.asker != 0 && !std::exchange(entry.result_sent, true)) contacts.send(entry.asker, *entry.result, now);
    } else if (source != nullptr && std::abs(now - entry.passed_on_at) >= kAskAgainAfter) {
      entry.passed_on_at = now;
      entry.reaches(source->report.rank);
      contacts.send(source->host, entry.command, now);
    }
  }
}

}  // namespace shardclock::cluster
