// What differs between POSIX sockets and Winsock, for this folder's sources. No header includes it.
#pragma once

#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <winsock2.h>
#include <ws2tcpip.h>
#else
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>
#endif

#include <string>
#include <system_error>

namespace shardclock::udp {

#ifdef _WIN32

using SystemSocket = SOCKET;
inline constexpr int kSendFlags = 0;
inline int last_socket_error() { return WSAGetLastError(); }
inline bool is_no_socket_error(int error) { return error == WSAENOTSOCK; }
inline void close_socket(SystemSocket socket) { closesocket(socket); }
inline std::string lookup_error_text(int error) { return std::system_category().message(error); }

// Sockets and names work for as long as one of these lives.
struct SocketLibrary {
  SocketLibrary() {
    WSADATA data;
    if (const int error = WSAStartup(MAKEWORD(2, 2), &data)) throw std::system_error(error, std::system_category());
  }
  SocketLibrary(const SocketLibrary&) = delete;
  SocketLibrary& operator=(const SocketLibrary&) = delete;
  ~SocketLibrary() { WSACleanup(); }
};

#else

using SystemSocket = int;
#ifdef MSG_NOSIGNAL
inline constexpr int kSendFlags = MSG_NOSIGNAL;
#else
inline constexpr int kSendFlags = 0;
#endif
inline int last_socket_error() { return errno; }
inline bool is_no_socket_error(int error) { return error == EBADF || error == ENOTSOCK; }
inline void close_socket(SystemSocket socket) { close(socket); }
inline std::string lookup_error_text(int error) { return gai_strerror(error); }

struct SocketLibrary {};

#endif

}  // namespace shardclock::udp
