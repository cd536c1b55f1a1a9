#include "link.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>

static_assert(std::is_trivially_copyable_v<Message>);

namespace {

std::map<Port, Conditions> players;

sockaddr_in loopback(Port port) {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_port = htons(port);
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  return address;
}

void check(int result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
}

}  // namespace

Link::Link() : socket_(socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
  check(socket_, "socket");
  // The kernel notes when each packet arrives, however much later the program reads it.
  const int on = 1;
  check(setsockopt(socket_, SOL_SOCKET, SO_TIMESTAMPNS, &on, sizeof on), "setsockopt");
  sockaddr_in address = loopback(0);
  socklen_t size = sizeof address;
  check(bind(socket_, reinterpret_cast<sockaddr*>(&address), size), "bind");
  check(getsockname(socket_, reinterpret_cast<sockaddr*>(&address), &size), "getsockname");
  port_ = ntohs(address.sin_port);
}

Link::~Link() { close(socket_); }

void Link::set_conditions(Port player, Conditions conditions) { players[player] = conditions; }

void Link::send(Port to, const Message& message) {
  const auto player = players.find(players.count(port_) != 0 ? port_ : to);
  const Conditions link = player != players.end() ? player->second : Conditions();
  if (std::bernoulli_distribution(link.loss)(random_)) return;
  const std::chrono::duration<double, std::milli> delay(link.delay_ms +
                                                        link.jitter_ms * std::exponential_distribution()(random_));
  delayed_.emplace(Clock::now() + std::chrono::duration_cast<Clock::duration>(delay), std::pair(to, message));
}

Link::Clock::time_point Link::flush() {
  for (; !delayed_.empty() && delayed_.begin()->first <= Clock::now(); delayed_.erase(delayed_.begin())) {
    const auto& [to, message] = delayed_.begin()->second;
    const sockaddr_in address = loopback(to);
    sendto(socket_, &message, sizeof message, 0, reinterpret_cast<const sockaddr*>(&address), sizeof address);
  }
  return delayed_.empty() ? Clock::time_point::max() : delayed_.begin()->first;
}

std::optional<Received> Link::receive() const {
  Received received;
  sockaddr_in from{};
  iovec data{&received.message, sizeof received.message};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(timespec))];
  msghdr header{&from, sizeof from, &data, 1, control, sizeof control, 0};
  if (recvmsg(socket_, &header, 0) != sizeof received.message) return std::nullopt;
  received.from = ntohs(from.sin_port);
  if (const cmsghdr* note = CMSG_FIRSTHDR(&header); note != nullptr && note->cmsg_type == SCM_TIMESTAMPNS) {
    timespec stamp{};
    std::memcpy(&stamp, CMSG_DATA(note), sizeof stamp);
    received.kernel_stamp += std::chrono::seconds(stamp.tv_sec) + std::chrono::nanoseconds(stamp.tv_nsec);
  }
  return received;
}
