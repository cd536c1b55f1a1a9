#pragma once

#include <span>

#include "net/client/receiver.h"

namespace shardclock::udp {

// A UDP socket whose datagrams go to a receiver. It is not connected, so it follows the device to a new address.
class Socket {
 public:
  Socket(bool is_v6, Receiver& receiver);
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket();

  // Returns 0 or the system's error code, which may be why the socket did not open.
  int send(const Endpoint& to, std::span<const uint8_t> bytes);

 private:
  static constexpr intptr_t kClosed = -1;

  Receiver& receiver_;
  intptr_t handle_;
  int error_ = 0;  // Why it is closed.
};

}  // namespace shardclock::udp
