#include "zone.h"

#include <algorithm>

using namespace shardclock;

namespace {

constexpr size_t kTagsKept = 64;

}  // namespace

Zone::Zone(const reader& clock, const std::string& token_key, uint64_t clock_id)
    : clock_(clock), responder_(clock, token_key), game_clock_(clock_id, now()) {}

void Zone::tick() {
  while (const std::optional<Received> received = link_.receive()) take(*received);
  for (auto& [port, player] : players_) send_snapshot(port, player);
}

void Zone::take(const Received& received) {
  // The packet may have waited for most of a tick. The kernel's stamp says when it really came.
  const shard_time arrived = responder_.arrival(received.kernel_stamp).value();
  if (const auto moved = moved_.find(received.from); moved != moved_.end()) {
    link_.send(received.from, Moved{moved->second});
  } else if (const auto* request = std::get_if<ClockPacket>(&received.message)) {
    answer(received.from, *request, arrived);
  } else if (const auto* batch = std::get_if<Inputs>(&received.message)) {
    const auto player = players_.find(received.from);
    if (player == players_.end()) return;
    for (size_t index = 0; index < std::min(batch->count, batch->inputs.size()); ++index) {
      // The referee needs each input once, and in order.
      const Input& input = batch->inputs[index];
      if (input.sequence == player->second.next_input) judge(player->second, input, arrived);
    }
  } else if (const auto* handoff = std::get_if<Handoff>(&received.message)) {
    if (received.from == other_zone_) welcome(*handoff);
  }
}

void Zone::answer(Port from, const ClockPacket& request, shard_time arrived) {
  const response reply = responder_.respond(request.bytes.data(), request.bytes.size(), arrived);
  if (!reply) return;
  link_.send(from, ClockPacket{reply.bytes});
  players_[from].session_id = reply.session_id;  // This game has no other login.
}

void Zone::judge(Player& player, const Input& input, shard_time arrived) {
  std::optional<shard_time> echo;
  for (const auto& [tag, sent] : player.snapshots) {
    if (tag == input.echo) echo = sent;
  }
  // A real game would now test the shot against the world as it was at `result.granted`.
  const judgement result = player.referee.judge(input.claimed, arrived, echo, input.shot);
  ++player.next_input;
  player.reports.push_back({input.sent, arrived});

  Tally& tally = tallies_[player.session_id];
  ++tally.inputs;
  tally.late += arrived > input.aimed ? 1 : 0;
  tally.findings |= result.findings;
  if (!input.shot) return;
  tally.most_asked = std::max(tally.most_asked, arrived - input.claimed);
  tally.most_granted = std::max(tally.most_granted, arrived - result.granted);
}

bool Zone::hand_off(uint64_t session_id, Port next_zone) {
  const auto found = std::find_if(players_.begin(), players_.end(),
                                  [&](const auto& entry) { return entry.second.session_id == session_id; });
  if (found == players_.end()) return false;
  Handoff handoff{session_id, found->first, found->second.next_input, {}};
  const std::vector<uint8_t> state = found->second.referee.save();
  std::copy_n(state.begin(), handoff.referee.size(), handoff.referee.begin());
  link_.send(next_zone, handoff);
  moved_[found->first] = next_zone;
  players_.erase(found);
  return true;
}

void Zone::welcome(const Handoff& handoff) {
  Player& player = players_[handoff.player];
  player.session_id = handoff.session_id;
  player.next_input = handoff.next_input;
  player.referee.restore(handoff.referee.data(), handoff.referee.size());
  tallies_[handoff.session_id].allowance_brought = player.referee.allowance();
}

void Zone::send_snapshot(Port to, Player& player) {
  Snapshot snapshot;
  snapshot.sent = now();
  snapshot.tag = uint64_t{tags_()} << 32 | tags_();
  snapshot.clock = game_clock_.bytes();
  snapshot.time = game_clock_.at(snapshot.sent).value();
  snapshot.cart = std::chrono::duration<double>(snapshot.time.time_since_epoch()).count();
  snapshot.next_input = player.next_input;
  snapshot.report_count = std::min(player.reports.size(), snapshot.reports.size());
  std::copy_n(player.reports.begin(), snapshot.report_count, snapshot.reports.begin());
  player.reports.clear();
  player.snapshots.emplace_back(snapshot.tag, snapshot.sent);
  if (player.snapshots.size() > kTagsKept) player.snapshots.pop_front();
  link_.send(to, snapshot);
}
