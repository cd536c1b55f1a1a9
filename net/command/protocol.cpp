#include "net/command/protocol.h"

#include <fmt/format.h>
#include <sys/socket.h>

namespace shardclock::command_socket {

Descriptor make_socket() {
  return Descriptor(checked(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), "cannot make a socket"));
}

sockaddr_un address_in(int directory) {
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format("/proc/self/fd/{}/{}", directory, kName).copy(address.sun_path, sizeof address.sun_path - 1);
  return address;
}

bool send_message(int socket, Kind kind, std::string_view bytes) {
  const std::string message = static_cast<char>(kind) + std::string(bytes);
  return send(socket, message.data(), message.size(), MSG_DONTWAIT | MSG_NOSIGNAL) >= 0;
}

std::optional<Message> receive_message(int socket) {
  std::string message(1 + kMaxCommandSize, '\0');
  const ssize_t size = recv(socket, message.data(), message.size(), MSG_DONTWAIT | MSG_TRUNC);
  if (size <= 0 || static_cast<size_t>(size) > message.size()) return std::nullopt;
  return Message{static_cast<Kind>(message[0]), message.substr(1, size - 1)};
}

}  // namespace shardclock::command_socket
