#include "net/client/route.h"

#include <algorithm>
#include <stdexcept>
#include <system_error>

#include "engine/sync/exchange.h"

namespace shardclock::udp {
namespace {

// One or two in a row are ordinary loss.
constexpr int kUnansweredOfADeadPath = 3;
// A socket is kept for two of these, which is as long as a reply is of use.
constexpr Nanos kRenewalPeriod = sync::kMaxRoundTrip / 2;

HostPort parse_server(const std::string& server) {
  const char* why = "the port must be from 1 to 65535";
  const std::optional<HostPort> name = split_host_port(server, native::kDefaultPort, &why);
  if (!name || name->port == 0) throw std::invalid_argument("'" + server + "' is not HOST:PORT or [IPV6]:PORT: " + why);
  return *name;
}

}  // namespace

Route::Route(const std::string& server, Receiver& receiver, FindAddresses find)
    : name_(parse_server(server)), receiver_(&receiver), find_(find), endpoints_(parse_address(name_).endpoints) {
  if (endpoints_.empty()) start_lookup();
}

void Route::start_lookup() {
  try {
    if (!lookup_) lookup_ = std::make_unique<Lookup>(name_, find_);
  } catch (const std::system_error& error) {
    lookup_failure_ = "cannot start a thread to find '" + name_.host + "': " + error.what();
  }
}

bool Route::collect_lookup() {
  if (!lookup_ || lookup_->result() == nullptr) return false;
  const Addresses found = *lookup_->result();
  lookup_.reset();
  // The old addresses may well outlast a failure of DNS, and one that answers again is kept.
  lookup_failure_ = found.failure;
  if (found.endpoints.empty() || current_has_answered_) return false;

  const auto is_new = [&](const Endpoint& each) { return std::count(endpoints_.begin(), endpoints_.end(), each) == 0; };
  const auto first_new = std::find_if(found.endpoints.begin(), found.endpoints.end(), is_new);
  // The same ones in another order would only upset the turns that they are taking.
  if (first_new == found.endpoints.end()) return false;
  current_ = static_cast<size_t>(first_new - found.endpoints.begin());
  endpoints_ = found.endpoints;
  unanswered_ = 0;
  return true;
}

void Route::send(std::span<const uint8_t> bytes, HostTime now) {
  recover_from_silence(now);
  if (endpoints_.empty()) return;
  // The fault may be the address's or the socket's, so the first address gets a second try, with a new socket.
  for (size_t tries = 0; tries <= endpoints_.size(); ++tries) {
    const Endpoint& to = endpoints_[current_];
    Sockets& sockets = sockets_[to.is_v6() ? 1 : 0];
    if (!sockets.current) sockets.current = std::make_unique<Socket>(to.is_v6(), *receiver_);
    send_error_ = sockets.current->send(to, bytes);
    if (send_error_ == 0) return;
    sockets.renew();
    if (tries > 0) next_address();
  }
}

std::string Route::failure() const {
  if (send_error_ == 0) return lookup_failure_;
  return "cannot send to " + name_.host + ": " + std::system_category().message(send_error_);
}

void Route::recover_from_silence(HostTime now) {
  if (unanswered_ == 0) renew_at_ = now + kRenewalPeriod;
  const bool is_dead = unanswered_ >= kUnansweredOfADeadPath;
  if (is_dead || (unanswered_ > 0 && !current_has_answered_)) next_address();
  if (is_dead && now >= renew_at_) {
    renew_at_ = now + kRenewalPeriod;
    for (Sockets& sockets : sockets_) sockets.renew();
    start_lookup();
  }
  if (!is_dead) ++unanswered_;
}

void Route::next_address() {
  current_ = current_ + 1 < endpoints_.size() ? current_ + 1 : 0;
  current_has_answered_ = false;
}

void Route::note_reply(const Endpoint& from) {
  unanswered_ = 0;
  lookup_failure_.clear();
  if (current_has_answered_) return;
  // The reply may be to an earlier request, to another address.
  const auto known = std::find(endpoints_.begin(), endpoints_.end(), from);
  if (known != endpoints_.end()) current_ = static_cast<size_t>(known - endpoints_.begin());
  current_has_answered_ = true;
}

}  // namespace shardclock::udp
