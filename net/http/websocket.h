// One WebSocket after its handshake: it reads frames, answers them, and stops reading while its client does.
#pragma once

#include "net/http/frame_reader.h"
#include "net/http/server_state.h"
#include "net/http/stamped_socket.h"

namespace shardclock::http {

class WebSocket {
 public:
  static constexpr size_t kReadBytes = 1024;
  // What the socket must be ready for before the next turn. `read_again`: the last read may have left bytes behind.
  enum class Next : uint8_t { read, read_again, write, close };

  WebSocket(ServerState& server, Admission::Entry& entry, Descriptor socket, Source player);

  int fd() const { return socket_.fd(); }

  // A turn is these two, in order. It has at most one read and one write, so that no client holds up the others.
  // `buffer` is in use until the turn ends, and `now` is on the steady clock.
  void read(std::span<uint8_t, kReadBytes> buffer);
  Next answer(HostTime now);

 private:
  // Appends the response to the server's output, and says whether the connection goes on.
  bool respond(const Frame& frame, WallTime arrived, HostTime now);
  // Counts a read or a frame, and says whether that is one too many.
  bool floods(HostTime now);
  // Keeps what the socket does not take.
  Next send(std::span<const uint8_t> bytes);

  ServerState& server_;
  Admission::Entry& entry_;
  StampedSocket socket_;
  StampedSocket::Received received_;
  const Source player_;
  HostTime flood_window_ends_;
  int events_ = 0;
  std::vector<uint8_t> unsent_;  // At most the responses to one read.
  FrameReader frames_;
};

}  // namespace shardclock::http
