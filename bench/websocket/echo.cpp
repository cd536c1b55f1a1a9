// The floor for the WebSocket gateway: one recv and one send for each ping, with no framing, stamp, limit or counter.
// It listens on a free port of loopback, and prints the address.
#include <fmt/format.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>

#include <span>

#include "engine/os/descriptor.h"
#include "net/socket/address.h"

using namespace shardclock;

namespace {

constexpr int kBatch = 128;
constexpr std::string_view kUpgraded = "HTTP/1.1 101 Switching Protocols\r\n\r\n";

void watch(int poller, int socket) {
  epoll_event event = {.events = EPOLLIN, .data = {.fd = socket}};
  checked(epoll_ctl(poller, EPOLL_CTL_ADD, socket, &event), "cannot watch a socket");
}

void echo(int socket) {
  char bytes[1024];
  const ssize_t size = recv(socket, bytes, sizeof bytes, 0);
  if (size <= 0) {
    close(socket);
    return;
  }
  const std::string_view got(bytes, size), reply = got.starts_with("GET ") ? kUpgraded : got;
  send(socket, reply.data(), reply.size(), MSG_NOSIGNAL);
}

}  // namespace

int main() {
  const Address any_port = Address::parse("127.0.0.1", 0);
  const int listener = checked(socket(AF_INET, SOCK_STREAM, 0), "cannot open a socket"), on = 1;
  checked(setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on), "cannot set TCP_NODELAY");
  checked(bind(listener, &any_port.any, any_port.size()), "cannot bind");
  checked(listen(listener, SOMAXCONN), "cannot listen");
  fmt::print("echo at http://{}/\n", Address::of(listener).text());
  std::fflush(stdout);

  const int poller = checked(epoll_create1(0), "cannot create an epoll instance");
  watch(poller, listener);
  for (epoll_event events[kBatch];;) {
    for (const epoll_event& event : std::span(events, std::max(epoll_wait(poller, events, kBatch, -1), 0))) {
      if (event.data.fd == listener) {
        watch(poller, checked(accept4(listener, nullptr, nullptr, SOCK_NONBLOCK), "cannot accept"));
      } else {
        echo(event.data.fd);
      }
    }
  }
}
