#include "engine/replication/host_state.h"

namespace shardclock {

void fields(auto& io, Stamp& stamp) { io(stamp.id, stamp.ns); }

namespace cluster {

void fields(auto& io, HostState& state) {
  io(state.timeline, state.member, state.notice, state.ballot, state.keys, state.promoted, state.clock_floors);
}

HostState HostState::first(uint64_t timeline, uint64_t member, const std::optional<Record>& record) {
  HostState state{.timeline = timeline, .member = member};
  const bool has_served = record && record->timeline == timeline;
  if (has_served) state.notice.downtime.settled.ns = record->utc_offset();
  // A record alone is what release 0.1.0 leaves, which had none. A newcomer must suppose that there is one.
  state.notice.has_shared_state = !has_served;
  return state;
}

std::string encode_host_state(const HostState& state) { return encode_file(kHostStateFormat, state); }

HostState decode_host_state(std::string_view bytes) { return decode_file<HostState>(kHostStateFormat, bytes); }

HostState load_host_state(Disk& disk) {
  return load_file(disk, kHostStateFormat, decode_host_state, "remove it, which forgets any downtime that is owed")
      .value_or(HostState{});
}

}  // namespace cluster
}  // namespace shardclock
