#include "engine/cluster/command_runner.h"

#include <fmt/format.h>

#include "engine/text/units.h"

namespace shardclock::cluster {
namespace {

using Kind = Command::Kind;
using Outcome = CommandResult::Outcome;

// A new root has heard its members by then.
constexpr Nanos kWaitForMajority = 4 * kSecond;
// After a majority has it, the others that are in touch get this long before they are named.
constexpr Nanos kWaitForTheRest = kSecond;

bool remembers(const SharedState& state, uint64_t command) { return std::ranges::count(state.commands, command) > 0; }

std::string name_some(const std::vector<std::string>& names) {
  constexpr size_t kRoom = 600;
  std::string text;
  for (size_t i = 0; i < names.size(); ++i) {
    if (text.size() + names[i].size() > kRoom) return fmt::format("{}, and {} more", text, names.size() - i);
    text += (i == 0 ? "" : ", ") + names[i];
  }
  return text;
}

}  // namespace

void CommandRunner::turn(CommandQueue::Entry& entry, bool may_edit, HostTime now) {
  const Command& command = entry.command;
  const auto answer = [&](Outcome outcome, const std::string& text) {
    entry.result = {command.id, outcome, text.substr(0, CommandResult::kMaxText)};
  };
  const bool remembered = remembers(replica_.state(), command.id);
  // An edit can be lost to another root's before it is committed.
  if (applied_ && (applied_->id != command.id || (applied_->is_edit && !remembered))) applied_.reset();
  if (!applied_ && remembered) applied_ = {command.id, "Done.", true};
  if (applied_) {
    entry.reaches(root_.rank());
    if (const std::optional<std::string> text = finish(command, now)) answer(Outcome::done, *text);
    return;
  }

  if (command.kind == Kind::list_members) return answer(Outcome::done, list_members());
  if (!root_.settled()) return;
  if (command.kind == Kind::reset_members) {
    applied_ = {command.id, reset_members()};
  } else if (may_edit && consensus_.can_edit() && !root_.advance_pending(replica_.state(), now)) {
    try {
      std::string text = apply(command, now);
      applied_ = {command.id, std::move(text), remembers(replica_.state(), command.id)};
    } catch (const std::invalid_argument& refusal) {
      answer(Outcome::refused, refusal.what());
    }
  } else if (!consensus_.has_majority() && now - std::max(entry.since, since_) > kWaitForMajority) {
    // A command that another member passed on may have reached this host's last daemon too.
    const bool untouched = !entry.first_root && (entry.asker == 0 || entry.since - since_ > CommandQueue::kTimeout);
    entry.result = untouched ? CommandResult{command.id, Outcome::no_majority,
                                             "nothing was changed, because " + lack_of_majority()}
                             : CommandResult::unknown(command.id, lack_of_majority());
  }
  if (applied_) entry.reaches(root_.rank());
}

std::string CommandRunner::apply(const Command& command, HostTime now) {
  // These two do nothing the second time, so they need no memory.
  if (command.kind == Kind::count_downtime || command.kind == Kind::skip_downtime) {
    const bool counts = command.kind == Kind::count_downtime;
    const Nanos debt = counts ? root_.count_downtime(now) : root_.skip_downtime(now);
    return debt == 0 ? "No downtime is owed."
                     : fmt::format("{} {} of downtime.", counts ? "Counted" : "Skipped", format_duration(debt));
  }
  SharedState next = replica_.state();
  std::string text;
  if (command.kind == Kind::change_clock) {
    text = change_clock(command, next, now);
  } else if (command.kind == Kind::advance) {
    text = advance(command, next, now);
  } else if (command.kind == Kind::reported) {
    const auto seen = static_cast<uint64_t>(command.amount);
    next.advance.reported = next.advance.reported || next.advance.command == seen;
    if (next.unreported.command == seen) next.unreported = {};
  } else {
    throw std::invalid_argument("the root runs an earlier release, which does not know that command");
  }
  next.commands.push_back(command.id);
  if (next.commands.size() > SharedState::kRememberedCommands) next.commands.erase(next.commands.begin());
  consensus_.edit(std::move(next));
  return text;
}

std::string CommandRunner::change_clock(const Command& command, SharedState& next, HostTime now) const {
  using Action = ClockRequest::Action;
  const GameResult<ClockRequest> decoded = ClockRequest::decode(command.clock_request);
  if (!decoded)
    throw std::invalid_argument(fmt::format("the root cannot read the request: {}", describe(decoded.error)));
  const ClockRequest& request = decoded.value;
  if (next.unreported.request == command.clock_request) {
    next.unreported.command = command.id;
    return fmt::format("The same change, whose outcome was unknown, was applied for {}, and this one was not added.",
                       format_time(next.unreported.at));
  }
  const ShardTime at = next.clocks.apply(request, root_.time(now));
  next.unreported =
      request.is_relative() ? UnreportedChange{command.clock_request, at, command.id} : UnreportedChange{};
  if (request.action == Action::cancel) {
    return request.at ? fmt::format("The change of the clock {} at {} is cancelled.", request.name, format_time(at))
                      : fmt::format("The waiting changes of the clock {} are cancelled.", request.name);
  }
  if (request.action == Action::remove) return fmt::format("The clock {} is removed.", request.name);
  const std::string change = request.action == Action::create   ? "starts"
                             : request.action == Action::pause  ? "pauses"
                             : request.action == Action::resume ? "resumes"
                                                                : "turns to rate " + format_game_rate(request.rate);
  return fmt::format("The clock {} {} at {}.", request.name, change, format_time(at));
}

std::string CommandRunner::advance(const Command& command, SharedState& next, HostTime now) {
  const Nanos size = command.amount;
  const ShardTime time = root_.time(now);
  Advance& last = next.advance;
  if (!next.staging) {
    throw std::invalid_argument(
        "this timeline was not made with --staging, and nothing moves production time; make a copy with `shardclock "
        "fork --staging`");
  }
  if (!last.reported && last.size == size) {
    last.command = command.id;
    return fmt::format(
        "The last advance by {}, whose outcome was unknown, was applied, and this one was not added to it.",
        format_duration(size));
  }
  if (size <= 0) throw std::invalid_argument("nothing moves time back; give a duration above zero");
  if (!has_headroom(size) || !has_headroom(time.ns + size) || !has_headroom(last.total + size)) {
    throw std::invalid_argument("that would take shard time past 60 years");
  }
  last = {last.total + size, size, time + size, command.id, false};
  root_.expect_advance();
  return fmt::format("Advanced by {}, to {}.", format_duration(size), format_time(last.to));
}

std::string CommandRunner::reset_members() {
  const std::vector<std::string> dropped = consensus_.members_out_of_touch();
  consensus_.reset_members();
  return dropped.empty() ? "Every member is in touch." : "No longer members: " + name_some(dropped);
}

std::string CommandRunner::lack_of_majority() const {
  const std::vector<std::string> missing = consensus_.members_out_of_touch();
  return fmt::format("the root is not in touch with {}; if they are gone for good, run `shardclock members reset`",
                     missing.empty() ? "any member that has the shared state"
                                     : "a majority of the members (missing: " + name_some(missing) + ")");
}

std::string CommandRunner::list_members() const {
  const std::vector<std::string> missing = consensus_.members_out_of_touch();
  std::vector<std::string> present;
  for (const MemberEntry& member : replica_.state().members) {
    if (std::ranges::count(missing, member.name) == 0) present.push_back(member.name);
  }
  const std::string text = "In touch with the root: " + name_some(present);
  return missing.empty() ? text : "Not in touch: " + name_some(missing) + "\n" + text;
}

std::optional<std::string> CommandRunner::finish(const Command& command, HostTime now) {
  const bool moves_time =
      command.kind == Kind::count_downtime || command.kind == Kind::skip_downtime || command.kind == Kind::advance;
  const Version version = replica_.state().version;
  const auto has_it = [&](const Report& report) {
    return report.stored_version == version && (!moves_time || (report.notice_stored && report.notice == notice_));
  };
  if (!consensus_.committed() || !root_.settled() || root_.advance_pending(replica_.state(), now) ||
      !consensus_.majority_passes(has_it)) {
    return std::nullopt;
  }
  const std::vector<std::string> behind = consensus_.members_failing(has_it);
  applied_->committed_at = applied_->committed_at.value_or(now);
  const bool more_will_hear = behind.size() > consensus_.members_out_of_touch().size();
  if (more_will_hear && now - *applied_->committed_at < kWaitForTheRest) return std::nullopt;
  return behind.empty() ? applied_->text : applied_->text + "\nThese members have not heard yet: " + name_some(behind);
}

}  // namespace shardclock::cluster
