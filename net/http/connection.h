// One client's connection: a request and its response, or the handshake of a WebSocket.
#pragma once

#include "net/http/websocket_set.h"

namespace shardclock::http {

// Starts to serve the socket on its executor, until the client or a limit ends the connection, or `websockets` takes
// it over.
void serve_connection(ServerState& server, WebSocketSet& websockets, TcpSocket socket, const Address& peer);

}  // namespace shardclock::http
