#include "bot.h"

#include <algorithm>

using namespace shardclock;

namespace {

constexpr uint32_t kInputsPerShot = 20;
constexpr size_t kFramesPerSecond = 30;

double seconds(duration length) { return std::chrono::duration<double>(length).count(); }

}  // namespace

Bot::Bot(const std::string& session, Port zone, duration backdating) : zone_(zone), backdating_(backdating) {
  client_.set_session(session);
}

void Bot::read_socket() {
  while (const std::optional<Received> received = link_.receive()) {
    if (received->from != zone_) continue;
    if (const auto* reply = std::get_if<ClockPacket>(&received->message)) {
      client_.receive(reply->bytes.data(), reply->bytes.size(), local_now());
    } else if (const auto* snapshot = std::get_if<Snapshot>(&received->message)) {
      take(*snapshot);
    } else if (const auto* moved = std::get_if<Moved>(&received->message)) {
      // Every zone is on shard time, so the client and the pacers carry on. Only the game clock is the zone's own.
      zone_ = moved->zone;
      game_clock_.reset();
      cart_.clear();
      drawn_.clear();
    }
  }
}

void Bot::take(const Snapshot& snapshot) {
  client_.saw_server_time(snapshot.sent);
  if (const std::optional<shard_time> now = time()) {
    snapshot_pacer_.sample(snapshot.sent, *now, *now);
    for (size_t index = 0; index < snapshot.report_count; ++index) {
      input_pacer_.sample(snapshot.reports[index].sent, snapshot.reports[index].arrived, *now);
    }
  }
  cart_[snapshot.time] = snapshot.cart;
  if (newest_ && snapshot.sent < newest_->sent) return;
  newest_ = snapshot;
  game_clock_.emplace(snapshot.clock.data(), snapshot.clock.size());
  while (!unacknowledged_.empty() && unacknowledged_.front().sequence < snapshot.next_input) {
    unacknowledged_.pop_front();
  }
}

void Bot::frame() {
  while (const std::optional<client_request> request = client_.poll(local_now())) {
    link_.send(zone_, ClockPacket{request->bytes});
  }
  const std::optional<shard_time> now = time();
  if (!now || !newest_) return;
  send_input(*now);
  if (game_clock_) draw(*now);
}

void Bot::send_input(shard_time now) {
  Input input;
  input.sequence = next_sequence_++;
  input.sent = now;
  input.aimed = input_pacer_.time(now);
  input.claimed = client_.input_stamp(local_now()).value();
  input.echo = newest_->tag;
  input.shot = next_sequence_ % kInputsPerShot == 0;
  if (input.shot) input.claimed -= backdating_;
  unacknowledged_.push_back(input);

  Inputs batch;
  batch.count = std::min(unacknowledged_.size(), batch.inputs.size());
  std::copy_n(unacknowledged_.begin(), batch.count, batch.inputs.begin());
  link_.send(zone_, batch);
}

void Bot::draw(shard_time now) {
  const std::optional<game_time> shown = snapshot_pacer_.time(*game_clock_, now);
  if (!shown) return;
  const auto after = cart_.upper_bound(*shown);
  if (after == cart_.begin()) return;  // The zone's first snapshot is still ahead.
  ++tally_.frames;
  if (after == cart_.end()) {
    ++tally_.starved;
    return;
  }
  const auto before = std::prev(after);
  const double between = seconds(*shown - before->first) / seconds(after->first - before->first);
  const double cart = before->second + between * (after->second - before->second);
  cart_.erase(cart_.begin(), before);

  drawn_.emplace_back(now, cart);
  if (drawn_.size() <= kFramesPerSecond) return;
  tally_.cart_speed = (cart - drawn_.front().second) / seconds(now - drawn_.front().first);
  drawn_.pop_front();
}
