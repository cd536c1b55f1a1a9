// The way to one server: its name, its addresses and the sockets that reach them. When the server falls silent, the
// route tries in turn everything that a new client would have: another address, another port and a new look-up.
#pragma once

#include "net/client/lookup.h"
#include "net/client/socket.h"

namespace shardclock::udp {

class Route {
 public:
  // `server` is "HOST:PORT" or "[IPV6]:PORT". Throws if it is not.
  Route(const std::string& server, Receiver& receiver, FindAddresses find);

  // Takes the result of a look-up that has finished. True if the server is at new addresses.
  bool collect_lookup();
  // A request that cannot be sent is a lost one: the network may be back for the next.
  void send(std::span<const uint8_t> bytes, HostTime now);
  // The client has accepted a reply.
  void note_reply(const Endpoint& from);

  bool is_looking_up() const { return lookup_ != nullptr; }
  bool has_addresses() const { return !endpoints_.empty(); }
  // Why the name was not found or the last request was not sent; empty if nothing is wrong.
  std::string failure() const;

 private:
  // Replies to the last socket's requests may still be on their way.
  struct Sockets {
    std::unique_ptr<Socket> current;
    std::unique_ptr<Socket> last;

    void renew() {
      if (current) last = std::move(current);
    }
  };

  void start_lookup();
  void recover_from_silence(HostTime now);
  void next_address();

  HostPort name_;
  Receiver* receiver_;
  FindAddresses find_;
  std::unique_ptr<Lookup> lookup_;
  std::vector<Endpoint> endpoints_;
  size_t current_ = 0;
  bool current_has_answered_ = false;
  std::array<Sockets, 2> sockets_;  // IPv4, IPv6.
  int unanswered_ = 0;
  HostTime renew_at_;
  std::string lookup_failure_;
  int send_error_ = 0;
};

}  // namespace shardclock::udp
