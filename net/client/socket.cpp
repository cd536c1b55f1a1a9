#include "net/client/socket.h"

#include "net/client/system.h"

namespace shardclock::udp {

Socket::Socket(bool is_v6, Receiver& receiver)
    : receiver_(receiver), handle_(static_cast<intptr_t>(socket(is_v6 ? AF_INET6 : AF_INET, SOCK_DGRAM, 0))) {
  if (handle_ == kClosed) {
    error_ = last_socket_error();
  } else {
    receiver_.add(handle_);
  }
}

Socket::~Socket() {
  if (handle_ == kClosed) return;
  receiver_.remove(handle_);
  close_socket(static_cast<SystemSocket>(handle_));
}

int Socket::send(const Endpoint& to, std::span<const uint8_t> bytes) {
  if (handle_ == kClosed) return error_;
  if (sendto(static_cast<SystemSocket>(handle_), reinterpret_cast<const char*>(bytes.data()),
             static_cast<int>(bytes.size()), kSendFlags, reinterpret_cast<const sockaddr*>(to.address.data()),
             static_cast<socklen_t>(to.size)) >= 0) {
    return 0;
  }
  error_ = last_socket_error();
  // Someone else has closed it, and its number may soon be another file's.
  if (is_no_socket_error(error_)) {
    receiver_.remove(handle_);
    handle_ = kClosed;
  }
  return error_;
}

}  // namespace shardclock::udp
