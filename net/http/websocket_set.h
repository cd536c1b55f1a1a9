// A server's WebSockets. They wait in an epoll instance of their own, which Asio watches as one descriptor: Asio's own
// reads cannot give the kernel's stamp, and waiting through Asio costs another system call for every ping.
#pragma once

#include <list>

#include "net/http/tcp_socket.h"
#include "net/http/websocket.h"
// Keep this after tcp_socket.h.
#include <boost/asio/posix/basic_stream_descriptor.hpp>

namespace shardclock::http {

class WebSocketSet {
 public:
  // Throws SystemError.
  WebSocketSet(ServerState& server, asio::io_context& io);

  // Starts the waits that are not under way: at first, and after an exception has left io_context::run().
  void resume();
  // Takes over a connection that has finished its handshake, and its place in the admission.
  void adopt(Admission::Entry& upgraded, Descriptor socket, Source player);

 private:
  struct Member final : Admission::Entry {
    Member(WebSocketSet& set, Descriptor socket, Source player);
    ~Member() override;
    void evicted() override { set.members_.erase(place); }

    WebSocketSet& set;
    std::list<Member>::iterator place;
    bool writing = false;
    WebSocket websocket;
  };

  void await_sockets();
  void await_idleness();
  void serve_ready();
  // Says whether the connection goes on.
  bool answer(Member& member, uint32_t events, HostTime now);
  bool watch(Member& member, int operation);

  ServerState& server_;
  asio::posix::basic_stream_descriptor<Executor> poller_;
  Timer idle_timer_;
  bool awaiting_sockets_ = false;
  bool awaiting_idleness_ = false;
  std::vector<std::array<uint8_t, WebSocket::kReadBytes>> buffers_;  // One for each socket of a batch.
  std::list<Member> members_;
};

}  // namespace shardclock::http
