#include "engine/sync/client.h"

#include <utility>

namespace shardclock::sync {
namespace {

// A poll at a local time this far before a reading's, or a reply's, shows that the clock has gone back. Up to here the
// game may have kept its frame's time through a hitch, and the time shown waits for it.
constexpr Nanos kLongestHold = kSecond;

// How long a server may be silent before the client is in holdover.
Nanos patience(const ClientOptions& options) {
  constexpr int kPollsOfPatience = 4;
  return std::max(kPollsOfPatience * options.interval, 2 * kSecond);
}

// More than a frame makes, or than a busy loop fits into one step of the clock.
int64_t polls_that_show_a_stop(const ClientOptions& options) {
  constexpr Nanos kQuickestLoop = 100;
  return 4 * static_cast<int64_t>(kMaxServers) + options.tracker.resolution / kQuickestLoop;
}

std::vector<Client::Server> new_servers(size_t count, const SipKey& seed) {
  std::vector<Client::Server> servers;
  servers.reserve(count);
  for (size_t index = 0; index < count; ++index) servers.push_back({Poller(index, seed)});
  return servers;
}

}  // namespace

Client::Client(const ClientOptions& options)
    : clock_(options.servers, options.tracker, patience(options)),
      options_(options),
      servers_(new_servers(options.servers, options.seed)),
      stamper_(2 * options.interval),
      most_polls_at_one_time_(polls_that_show_a_stop(options)) {
  start_burst();
}

void Client::replace_servers(size_t count) {
  // The requests are numbered from zero again, and a reply to an old one must not fit.
  const SipKey seed{siphash(options_.seed, uint64_t{0}), siphash(options_.seed, uint64_t{1})};
  std::vector<Server> servers = new_servers(count, seed);
  clock_.replace_servers(count);
  servers_ = std::move(servers);
  options_.seed = seed;
  servers_disagree_ = false;
  start_burst();
}

// A local clock at the wrong pace changes no rate of requests.
PollIntervals Client::intervals() const {
  return {clock_.corrected().local_length(std::min(options_.burst_interval, options_.interval)),
          clock_.corrected().local_length(options_.interval)};
}

std::optional<Request> Client::poll_in_any_case(HostTime now) {
  watch_local_clock(now);
  note_poll(now);

  for (size_t index = 0; index < servers_.size(); ++index) {
    Poller& poller = servers_[index].poller;
    if (poller.due() > now) continue;
    Request request{.server = index};
    native::write_request(request.bytes.data(), poller.send(now, intervals()), session_);
    return request;
  }
  return std::nullopt;
}

HostTime Client::next_poll() const {
  HostTime next(INT64_MAX);
  for (const Server& server : servers_) next = std::min(next, server.poller.due());
  return next;
}

// The game should have polled by now, and has not: it is loading, paused or asleep.
bool Client::overdue(HostTime now) const {
  return now > last_poll_ + kLongestFrame && now > next_poll() + kLongestFrame;
}

void Client::watch_local_clock(HostTime now) {
  const Nanos resolution = options_.tracker.resolution;
  if (now < last_poll_ - SyncedClock::kLeastBackwardBreak - resolution ||
      now < clock_.latest_local() - kLongestHold - resolution) {
    clock_.lose_time(now);
    for (Server& server : servers_) server.poller.cancel_open_requests();
    stall_end_ = kNever;
    summarise_vote();
    start_burst();
    return;
  }
  const bool went_back = now < last_poll_ - resolution || clock_.was_read_backwards();
  if (went_back || clock_stands_still(now) || snapshot_shows_a_jump(now)) doubt_clock(0, Margin::kUnlimited);
  if (overdue(now)) {
    stall_end_ = now;
    if (now - last_poll_ > 2 * intervals().steady) start_burst();
  }
}

// The clock may only be coarser than the game has said, so each alarm doubles the wait for the next.
bool Client::clock_stands_still(HostTime now) {
  count_poll(now);
  if (polls_at_one_time_ < most_polls_at_one_time_) return false;
  polls_at_one_time_ = 0;
  // The last alarm still stands. One that a reply has ended is raised again, as the stop may have been too short to
  // show.
  if (stopped_at_ == now && (clock_.in_doubt() || !clock_.has_time())) return false;
  most_polls_at_one_time_ *= 2;
  stopped_at_ = now;
  return true;
}

// A snapshot from the future shows a sleep or a step before the next exchange would. Only the first of a run counts, as
// the game's server may be the one that is wrong.
bool Client::snapshot_shows_a_jump(HostTime now) {
  snapshot_unchecked_ = false;
  const bool is_beyond = snapshot_is_beyond_bound(now);
  return !std::exchange(snapshot_was_beyond_, is_beyond) && is_beyond;
}

bool Client::snapshot_is_beyond_bound(HostTime now) const {
  const std::optional<ShardTime> seen = stamper_.last_seen();
  if (!seen || !clock_.has_time()) return false;
  return *seen > clock_.estimate().at(clock_.corrected().at(clamped(now))).latest + kLongestFrame;
}

void Client::start_burst() {
  for (Server& server : servers_) server.poller.start_burst();
}

void Client::doubt_clock(Nanos earlier, Nanos later) {
  // Once in doubt, the open requests are the ones that will end it.
  if (clock_.has_time() && !clock_.in_doubt()) {
    for (Server& server : servers_) {
      server.poller.cancel_open_requests();
      server.poller.try_burst(last_poll_, true);
    }
  }
  clock_.doubt(earlier, later);
}

void Client::resync() {
  doubt_clock(0, Margin::kUnlimited);
  start_burst();
}

Receipt Client::receive(std::span<const uint8_t> bytes, HostTime earliest, HostTime latest) {
  Receipt receipt;
  receipt.outcome = judge(bytes, earliest, latest, receipt);
  ++outcomes_[static_cast<size_t>(receipt.outcome)];
  return receipt;
}

Outcome Client::judge(std::span<const uint8_t> bytes, HostTime earliest, HostTime latest, Receipt& receipt) {
  native::Reply reply;
  native::ReplyCheck check = native::read_reply(bytes.data(), bytes.size(), session_, reply);
  if (check == native::ReplyCheck::bad_mac && previous_session_.signer != Signer::nobody) {
    check = native::read_reply(bytes.data(), bytes.size(), previous_session_, reply);
  }
  if (check == native::ReplyCheck::bad_mac) return Outcome::bad_mac;
  if (check != native::ReplyCheck::ok) return Outcome::malformed;

  receipt.server = Poller::server_of(reply.nonce);
  if (receipt.server >= servers_.size()) return Outcome::unknown_nonce;
  Server& server = servers_[receipt.server];
  const auto [outcome, sent] = server.poller.match(reply.nonce);
  if (outcome != Outcome::accepted) return outcome;

  server.unsynced = reply.facts.state == State::unsynced;
  if (server.unsynced) return Outcome::server_unsynced;
  if (!in_range(reply.facts.utc_offset / 2) || !in_range(latest.ns)) return Outcome::impossible;
  if (latest < sent) {
    if (latest < sent - options_.tracker.resolution) doubt_clock(0, Margin::kUnlimited);
    return Outcome::impossible;
  }
  // A slow reply that is stamped at the end of a stall has waited for the game, and not for the network.
  const bool after_stall = overdue(latest) || (sent < stall_end_ && stall_end_ <= latest);
  if (after_stall && latest - sent > 2 * kLongestFrame) earliest = sent;
  const Nanos window = latest - std::clamp(earliest, sent, latest);
  receipt.exchange = {sent, reply.t2, reply.t3, latest, reply.facts.error, reply.facts.timeline, window};
  allow_for_slow_clock(receipt);
  return take(reply, receipt);
}

// A local clock that is slow or stopped can count less for a whole trip than the server held the request. One such
// reply may be the server's mistake, and is turned away; but so would every reply be, and the pace would never be
// found. So the next is taken as if the request had arrived only as the reply left, which holds at any pace.
void Client::allow_for_slow_clock(Receipt& receipt) {
  Server& server = servers_[receipt.server];
  Exchange& exchange = receipt.exchange;
  if (!in_range(exchange.t2.ns) || !in_range(exchange.t3.ns)) return;
  const bool outran = clock_.tracker(receipt.server).outran_clock(clock_.corrected().correct(exchange));
  const bool did_before = std::exchange(server.outran_clock, outran);
  if (outran && did_before) exchange.t2 = exchange.t3;
  if (outran && !did_before) server.poller.try_burst(exchange.t4, true);
}

Outcome Client::take(const native::Reply& reply, const Receipt& receipt) {
  Server& server = servers_[receipt.server];
  const Exchange& exchange = receipt.exchange;
  const bool saw_another = server.timelines.sees_another();
  if (!server.timelines.admit(exchange.timeline)) {
    if (!saw_another && !server.timelines.contested()) ask_again(receipt.server, exchange.t4);
    server.poller.note_answer(intervals());
    summarise_vote();
    return Outcome::impossible;
  }

  const Update update = clock_.add(receipt.server, exchange, reply.facts.term);
  if (update.outcome != Outcome::accepted) return update.outcome;
  server.facts = reply.facts;
  server.heard_at = exchange.t4;
  ++server.accepted;
  if (update.continuity == Continuity::clock_break) ++server.breaks;
  if (update.continuity > Continuity::first) ask_again(receipt.server, exchange.t4);
  server.poller.note_answer(intervals());
  stamper_.note_reply(exchange.t1);
  summarise_vote();

  // The clock did stop, and has not counted all of this round trip.
  if (stopped_at_ == exchange.t1 && server.breaks > 0) {
    most_polls_at_one_time_ = polls_that_show_a_stop(options_);
    clock_.forget_exchanges();  // It seemed quicker than it was, and the filter would trust it most.
    doubt_clock(0, Margin::kUnlimited);
  }
  return Outcome::accepted;
}

// The server's history is gone. If the others have not seen why yet, they are asked now.
void Client::ask_again(size_t server, HostTime now) {
  if (!servers_[server].poller.try_burst(now, false)) return;
  for (Server& other : servers_) other.poller.ask_at_once();
}

// Works out once what each reading would otherwise have to.
void Client::summarise_vote() {
  HostTime newest = kNever;
  std::optional<Nanos> nearest;
  synced_until_ = kNever;
  servers_disagree_ = clock_.disputed();
  for (size_t index = 0; index < servers_.size(); ++index) {
    const Server& server = servers_[index];
    const VoteResult result = clock_.ballot(index).standing;
    if (result != VoteResult::agreed && result != VoteResult::no_majority) continue;
    nearest = std::min(nearest.value_or(kMaxRoundTrip), clock_.tracker(index).median_rtt());
    servers_disagree_ = servers_disagree_ || server.timelines.sees_another();
    if (result != VoteResult::agreed || server.facts.timeline != clock_.timeline()) continue;
    if (server.heard_at >= newest) facts_ = server.facts;
    newest = std::max(newest, server.heard_at);
    if (server.facts.state == State::synced) {
      synced_until_ = std::max(synced_until_, server.heard_at + clock_.corrected().local_length(patience(options_)));
    }
  }
  rtt_ = nearest.value_or(0);

  const Steps& steps = clock_.steps();
  if (std::exchange(steps_seen_, steps.count) != steps.count && steps.last_cause == StepCause::new_timeline) {
    stamper_.note_new_timeline(clock_.estimate().latest);
  }
}

void Client::set_session(const Session& session) {
  previous_session_ = session.signer == Signer::nobody ? Session{} : session_;
  session_ = session;
  // The server may have been refusing the old one.
  const auto is_silent = [](const Server& server) { return server.poller.unanswered() > 1; };
  if (std::any_of(servers_.begin(), servers_.end(), is_silent)) start_burst();
}

void Client::hint(ShardTime time, TickRate tick_rate, HostTime now) {
  if (clock_.has_time()) return;
  clock_.hint(time, clamped(now));
  if (clock_.has_time()) facts_.tick_rate = tick_rate;
}

std::optional<ShardTime> Client::input_stamp(HostTime now) {
  now = clamped(now);
  stamper_.note_call(now);
  return stamper_.stamp(clock_.has_time() ? std::optional(clock_.bound_at(now).earliest) : std::nullopt);
}

void Client::saw_server_time(ShardTime time) {
  if (!in_range(time.ns)) return;
  stamper_.saw_server_time(time);
  snapshot_unchecked_ = true;
}

}  // namespace shardclock::sync
