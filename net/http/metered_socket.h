#pragma once

#include <boost/beast/core/bind_handler.hpp>
#include <boost/beast/core/role.hpp>

#include "net/http/http_server.h"
#include "net/http/tcp_socket.h"

namespace shardclock::http {

// A socket that closes when its client causes too much work. Beast consumes fragments and pings without returning,
// so the count has to be kept beneath it.
class MeteredSocket : public TcpSocket {
 public:
  MeteredSocket(TcpSocket socket, Nanos window) : TcpSocket(std::move(socket)), window_(window) {}

  template <class Buffers, class Handler>
  auto async_read_some(const Buffers& buffers, Handler&& handler) {
    count_event();
    return TcpSocket::async_read_some(buffers, std::forward<Handler>(handler));
  }

  void count_event() {
    if (const Steady::time_point now = Steady::now(); now >= window_ends_ && !flooded()) {
      window_ends_ = now + window_;
      events_ = 0;
    }
    ++events_;
    if (flooded()) drop();
  }
  bool flooded() const { return events_ > HttpLimits::kMostEvents; }

  void drop() {
    Error ignored;
    close(ignored);
  }

 private:
  std::chrono::nanoseconds window_;
  Steady::time_point window_ends_;
  int events_ = 0;
};

// Beast calls this after the closing frame. Its own version reads for as long as the client goes on sending.
template <class Handler>
void async_teardown(boost::beast::role_type, MeteredSocket& socket, Handler&& handler) {
  socket.drop();
  asio::post(socket.get_executor(), boost::beast::bind_front_handler(std::forward<Handler>(handler), Error()));
}
inline void beast_close_socket(MeteredSocket& socket) { socket.drop(); }

}  // namespace shardclock::http
