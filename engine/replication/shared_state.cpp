#include "engine/replication/shared_state.h"

#include "engine/time/range.h"

namespace shardclock::cluster {
namespace {

// A value with a byte form of its own.
template <class Io, class Value>
void nested(Io& io, Value& value) {
  std::vector<uint8_t> bytes;
  if constexpr (!Io::kReads) bytes = value.encode();
  io(bytes);
  if constexpr (Io::kReads) {
    GameResult<Value> decoded = Value::decode(bytes);
    if (!decoded) throw impossible_values();
    value = std::move(decoded.value);
  }
}

}  // namespace

void fields(auto& io, MemberEntry& member) { io(member.name, member.id, member.change); }

void fields(auto& io, SharedState& state) {
  io(state.timeline, state.version, state.members, state.commands, state.staging);
  for (Stamp& fork : state.ancestry.forks) io(fork.id, fork.ns);
  Advance& advance = state.advance;
  io(advance.total, advance.size, advance.to, advance.command, advance.reported);
  io(state.unreported.request, state.unreported.at, state.unreported.command);
  nested(io, state.clocks);
  io(state.outages_until);
  nested(io, state.utc_history);
}

bool SharedState::plausible() const {
  const auto sound = [](const MemberEntry& member) { return member.change <= MemberEntry::Change::leaving; };
  return timeline != 0 && exists() && std::ranges::all_of(members, sound) && commands.size() <= kRememberedCommands &&
         advance.size >= 0 && advance.size <= advance.total && has_headroom(advance.total) &&
         has_headroom(advance.to.ns) && in_time_range(outages_until.ns);
}

std::string encode_shared_state(const SharedState& state) { return encode_file(kSharedStateFormat, state); }

SharedState decode_shared_state(std::string_view bytes, LaterVersion later) {
  return decode_file<SharedState>(kSharedStateFormat, bytes, later);
}

SharedState load_shared_state(Disk& disk) {
  const auto decode = [](std::string_view bytes) { return decode_shared_state(bytes); };
  return load_file(disk, kSharedStateFormat, decode,
                   "remove it: a member then gets it from the others, and a lone server loses its named clocks")
      .value_or(SharedState{});
}

}  // namespace shardclock::cluster
