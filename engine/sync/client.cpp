#include "engine/sync/client.h"

namespace shardclock::sync {
namespace {

constexpr uint8_t kBurstReplies = 5;
constexpr uint8_t kMostBurstUnanswered = 20;  // A server that is down gets the steady rate.
constexpr int kPollsOfPatience = 4;
// Less than this may be two threads' readings of a good clock.
constexpr Nanos kLeastBackwardBreak = 100 * kMillisecond;

HostTime clamped(HostTime time) { return HostTime(std::clamp(time.ns, -kMaxTime, kMaxTime)); }

}  // namespace

Client::Client(const ClientOptions& options)
    : clock_(options.servers, options.tracker, std::max(kPollsOfPatience * options.interval, 2 * kSecond)),
      stamper_(2 * options.interval),
      links_(options.servers),
      burst_interval_(std::min(options.burst_interval, options.interval)),
      interval_(options.interval),
      resolution_(options.tracker.resolution),
      seed_(options.seed) {
  resync();
}

uint64_t Client::nonce_of(size_t server, uint64_t number) const {
  static_assert(kMaxServers * kSlots <= 512);
  return siphash(seed_, uint64_t{server}, number) << 9 | (server * kSlots + number % kSlots);
}

std::optional<Request> Client::poll(HostTime now) {
  now = clamped(now);
  if (now < last_poll_ - kLeastBackwardBreak - resolution_) {
    clock_.lose_time(now);
    for (Link& link : links_) link.first_valid = link.server.sent;
    resync();
  } else if (now - last_poll_ > 2 * interval_) {
    resync();  // The game was paused, or the device asleep.
  }
  last_poll_ = now;
  stamper_.note_call(now);
  const bool was_settled = clock_.has_time() && !clock_.hinted();
  clock_.advance(now);
  if (!was_settled) adopt_facts();  // The wait for a quorum may just have ended.

  const auto link = std::find_if(links_.begin(), links_.end(), [&](const Link& one) { return one.due <= now; });
  if (link == links_.end()) return std::nullopt;
  Request request{.server = static_cast<size_t>(link - links_.begin())};
  const uint64_t number = link->server.sent++;
  native::write_request(request.bytes.data(), nonce_of(request.server, number), session_);
  link->sent_at[number % kSlots] = now;
  link->answered &= ~(1U << number % kSlots);
  if (link->unanswered < kMostBurstUnanswered) ++link->unanswered;
  schedule(request.server);
  return request;
}

// Counts from the last request. The jitter, a tenth either way, spreads out players who logged in together.
void Client::schedule(size_t server) {
  Link& link = links_[server];
  const uint64_t number = link.server.sent - 1, dice = siphash(seed_, uint64_t{server}, number, uint64_t{0});
  const Nanos jitter = static_cast<Nanos>(dice % static_cast<uint64_t>(interval_ / 5)) - interval_ / 10;
  const bool bursting = link.burst_left > 0 && link.unanswered < kMostBurstUnanswered;
  link.due = link.sent_at[number % kSlots] + (bursting ? burst_interval_ : interval_ + jitter);
}

HostTime Client::next_poll() const {
  return std::min_element(links_.begin(), links_.end(), [](const Link& a, const Link& b) { return a.due < b.due; })
      ->due;
}

void Client::resync() {
  for (Link& link : links_) {
    link.burst_left = kBurstReplies;
    link.unanswered = 0;
    link.due = HostTime(-kMaxTime);
  }
}

Receipt Client::receive(std::span<const uint8_t> bytes, HostTime arrived) {
  Receipt receipt;
  receipt.outcome = judge(bytes, arrived, receipt);
  ++outcomes_[static_cast<size_t>(receipt.outcome)];
  return receipt;
}

Outcome Client::judge(std::span<const uint8_t> bytes, HostTime arrived, Receipt& receipt) {
  native::Reply reply;
  native::ReplyCheck check = native::read_reply(bytes.data(), bytes.size(), session_, reply);
  if (check == native::ReplyCheck::bad_mac && previous_session_.signer != Signer::nobody) {
    check = native::read_reply(bytes.data(), bytes.size(), previous_session_, reply);
  }
  if (check != native::ReplyCheck::ok)
    return check == native::ReplyCheck::bad_mac ? Outcome::bad_mac : Outcome::malformed;

  const size_t server = reply.nonce % 512 / kSlots, slot = reply.nonce % 512 % kSlots;
  if (server >= links_.size() || links_[server].server.sent <= slot) return Outcome::unknown_nonce;
  Link& link = links_[server];
  const uint64_t newest = link.server.sent - 1, number = newest - (newest - slot) % kSlots;
  if (number < link.first_valid || reply.nonce != nonce_of(server, number)) return Outcome::unknown_nonce;
  if ((link.answered >> slot & 1) != 0) return Outcome::duplicate;
  link.answered |= 1U << slot;

  link.server.unsynced = reply.facts.state == State::unsynced;
  if (link.server.unsynced) return Outcome::server_unsynced;
  if (!in_range(reply.facts.utc_offset / 2)) return Outcome::impossible;
  receipt.server = server;
  receipt.exchange = {link.sent_at[slot], reply.t2, reply.t3, arrived, reply.facts.error, reply.facts.timeline};
  return take(reply, receipt);
}

Outcome Client::take(const native::Reply& reply, const Receipt& receipt) {
  const uint32_t steps = clock_.steps().count;
  const Update update = clock_.add(receipt.server, receipt.exchange, reply.facts.term);
  if (update.outcome != Outcome::accepted) return update.outcome;
  stamper_.note_reply(receipt.exchange.t1);
  if (clock_.steps().count != steps && clock_.steps().last_cause == StepCause::new_timeline) {
    stamper_.note_new_timeline(clock_.estimate().latest);
  }
  Link& link = links_[receipt.server];
  link.server.facts = reply.facts;
  ++link.server.accepted;
  if (update.continuity == Continuity::clock_break) ++link.server.breaks;

  if (update.continuity > Continuity::first && !clock_.tracker(receipt.server).bad_rate()) {
    // The history is gone. If the others have not seen the break yet, ask them now.
    link.burst_left = kBurstReplies;
    for (size_t other = 0; other < links_.size(); ++other) {
      if (other != receipt.server && links_[other].burst_left == 0) links_[other].due = HostTime(-kMaxTime);
    }
  }
  link.unanswered = 0;
  if (link.burst_left > 0) --link.burst_left;
  if (link.due > HostTime(-kMaxTime)) schedule(receipt.server);
  adopt_facts();
  return Outcome::accepted;
}

// From the server that the vote agreed with and that answered last.
void Client::adopt_facts() {
  HostTime newest(-kMaxTime);
  for (size_t server = 0; server < links_.size(); ++server) {
    const Ballot& ballot = clock_.ballot(server);
    if (ballot.standing != VoteResult::agreed || ballot.estimate->local < newest) continue;
    newest = ballot.estimate->local;
    facts_ = links_[server].server.facts;
  }
}

void Client::set_session(const Session& session) {
  previous_session_ = session.signer == Signer::nobody ? Session{} : session_;
  session_ = session;
  // The server may have been refusing the old one.
  if (std::any_of(links_.begin(), links_.end(), [](const Link& link) { return link.unanswered > 1; })) resync();
}

void Client::hint(ShardTime time, TickRate tick_rate, HostTime now) {
  if (clock_.has_time()) return;
  clock_.hint(time, clamped(now));
  facts_.tick_rate = tick_rate;
}

std::optional<ShardTime> Client::input_stamp(HostTime now) {
  now = clamped(now);
  stamper_.note_call(now);
  return stamper_.stamp(clock_.has_time() ? std::optional(clock_.estimate().at(now).earliest) : std::nullopt);
}

void Client::saw_server_time(ShardTime time) {
  if (in_range(time.ns)) stamper_.saw_server_time(time);
}

State Client::state(HostTime now) const {
  if (!clock_.has_time()) return State::unsynced;
  for (size_t server = 0; server < links_.size(); ++server) {
    const bool sound = links_[server].server.facts.state == State::synced && !clock_.stale(server, now);
    if (sound && clock_.ballot(server).standing == VoteResult::agreed) return State::synced;
  }
  return State::holdover;
}

}  // namespace shardclock::sync
