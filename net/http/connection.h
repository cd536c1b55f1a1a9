// One client's connection: a request and its response, or a WebSocket.
#pragma once

#include "net/http/http_server.h"
#include "net/http/proxies.h"
#include "net/http/tcp_socket.h"

namespace shardclock::http {

// What a server's connections share. It outlives them.
struct ServerState {
  const Site site;
  const HttpLimits limits;
  const TrustedProxies proxies;
  Admission admission;
};

// Starts to serve the socket on its executor, until the client or a limit ends the connection.
void serve_connection(ServerState& server, TcpSocket socket, const Address& peer);

}  // namespace shardclock::http
