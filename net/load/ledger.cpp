#include "net/load/ledger.h"

#include "engine/wire/native.h"
#include "engine/wire/ntp.h"

namespace shardclock {
namespace {

constexpr HostTime kSettled(INT64_MIN);
// Each of the server's two stamps is within a microsecond of its clock, which may be slewing.
constexpr Nanos kStampError = 2 * kMicrosecond;
constexpr Rate kMostSlew = Rate::from_ppm(1000);

// What a reply says, once its format has been checked.
struct Answer {
  std::optional<Flaw> flaw;
  Nanos in_server = 0;
};

Answer read_native(std::span<const uint8_t> bytes, const Session& session) {
  native::Reply reply;
  const native::ReplyCheck check = native::read_reply(bytes.data(), bytes.size(), session, reply);
  if (check == native::ReplyCheck::malformed) return {Flaw::malformed};
  if (check == native::ReplyCheck::bad_mac) return {Flaw::bad_mac};
  if (reply.facts.state == State::unsynced) return {Flaw::unsynced};
  Nanos in_server = 0;
  if (__builtin_sub_overflow(reply.t3.ns, reply.t2.ns, &in_server)) return {Flaw::impossible};
  return {.in_server = in_server};
}

Answer read_ntp(std::span<const uint8_t> bytes) {
  if (ntp::mode(bytes[0]) != ntp::kServerMode) return {Flaw::malformed};
  if (bytes[0] >> 6 == ntp::kUnsyncedLeap || bytes[ntp::kStratumAt] == 0) return {Flaw::unsynced};
  const auto stamp = [&](size_t at) { return __builtin_bswap64(load<uint64_t>(&bytes[at])); };
  const auto fractions = static_cast<int64_t>(stamp(ntp::kTransmitAt) - stamp(ntp::kReceiveAt));
  return {.in_server = std::llround(std::ldexp(static_cast<double>(fractions), -32) * kSecond)};
}

}  // namespace

// These sessions never expire, which is safe because their keys never leave the process.
Session Crowd::session(uint64_t client) const { return key ? key->mint(client, ShardTime(INT64_MAX)) : Session{}; }

size_t Crowd::write_request(uint8_t* out, uint64_t client, uint64_t nonce) const {
  if (ntp) {
    ntp::write_request(out, nonce);
    return ntp::kSize;
  }
  native::write_request(out, nonce, session(client));
  return native::kSize;
}

Ledger::Ledger(const Crowd& crowd, Nanos timeout, size_t window, uint64_t first_nonce, uint64_t run)
    : crowd_(crowd), turns_(crowd.clients, run), timeout_(timeout), first_nonce_(first_nonce), sent_at_(window) {}

size_t Ledger::write_request(uint8_t* out, HostTime now) {
  const size_t size = crowd_.write_request(out, turns_.client(tally_.sent), first_nonce_ + tally_.sent);
  sent_at_[tally_.sent++ % sent_at_.size()] = now;
  return size;
}

void Ledger::receive(std::span<const uint8_t> reply, HostTime now) {
  const std::optional<Flaw> flaw = judge(reply, now);
  ++(flaw ? tally_.flawed[static_cast<size_t>(*flaw)] : tally_.answered);
}

std::optional<Flaw> Ledger::judge(std::span<const uint8_t> reply, HostTime now) {
  if (reply.size() != (crowd_.ntp ? ntp::kSize : native::kSize)) return Flaw::malformed;
  const uint64_t number = load<uint64_t>(&reply[crowd_.ntp ? ntp::kOriginAt : native::kNonceAt]) - first_nonce_;
  if (number >= tally_.sent) return Flaw::unknown_nonce;
  const Answer answer = crowd_.ntp ? read_ntp(reply) : read_native(reply, crowd_.session(turns_.client(number)));
  if (answer.flaw) return answer.flaw;
  if (tally_.sent - number > sent_at_.size()) return Flaw::late;

  HostTime& sent_at = sent_at_[number % sent_at_.size()];
  if (sent_at == kSettled) return Flaw::duplicate;
  const Nanos round_trip = now - sent_at;
  sent_at = kSettled;
  if (round_trip > timeout_) return Flaw::late;
  if (answer.in_server < 0 || answer.in_server > round_trip + kMostSlew.gain(round_trip) + kStampError) {
    return Flaw::impossible;
  }
  tally_.round_trip.add(round_trip);
  tally_.in_server.add(answer.in_server);
  tally_.outside.add(round_trip - answer.in_server);
  return std::nullopt;
}

}  // namespace shardclock
