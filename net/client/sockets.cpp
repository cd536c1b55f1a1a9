#include "net/client/sockets.h"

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

#include <algorithm>
#include <chrono>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <system_error>

#include "net/socket/host_port.h"

namespace shardclock::udp {
namespace {

#ifdef _WIN32

using Handle = SOCKET;
int last_error() { return WSAGetLastError(); }
void close_socket(Handle handle) { closesocket(handle); }
void poll_sockets(pollfd* sockets, unsigned count, int milliseconds) { WSAPoll(sockets, count, milliseconds); }

void prepare(Handle handle) {
  u_long on = 1;
  ioctlsocket(handle, FIONBIO, &on);
}

std::optional<Datagram> receive_from(Handle handle, std::span<uint8_t> buffer) {
  int size = 0;
  do {  // Winsock reports here that an earlier request met a closed port.
    size =
        recvfrom(handle, reinterpret_cast<char*>(buffer.data()), static_cast<int>(buffer.size()), 0, nullptr, nullptr);
  } while (size < 0 && (last_error() == WSAECONNRESET || last_error() == WSAENETRESET));
  if (size >= 0) return Datagram{static_cast<size_t>(size)};
  return last_error() == WSAEMSGSIZE ? std::optional(Datagram{buffer.size()}) : std::nullopt;
}

#else

using Handle = int;
int last_error() { return errno; }
void close_socket(Handle handle) { close(handle); }
void poll_sockets(pollfd* sockets, unsigned count, int milliseconds) { poll(sockets, count, milliseconds); }

void prepare(Handle handle) {
  const int on = 1;
  fcntl(handle, F_SETFD, FD_CLOEXEC);
  fcntl(handle, F_SETFL, O_NONBLOCK);
  setsockopt(handle, SOL_SOCKET, SO_TIMESTAMP, &on, sizeof on);
}

std::optional<Datagram> receive_from(Handle handle, std::span<uint8_t> buffer) {
  iovec part{buffer.data(), buffer.size()};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(timeval))];
  msghdr message{};
  message.msg_iov = &part;
  message.msg_iovlen = 1;
  message.msg_control = control;
  message.msg_controllen = sizeof control;
  const ssize_t size = recvmsg(handle, &message, 0);
  if (size < 0) return std::nullopt;
  Datagram datagram{static_cast<size_t>(size)};
  const cmsghdr* note = CMSG_FIRSTHDR(&message);
  if (note != nullptr && note->cmsg_level == SOL_SOCKET && note->cmsg_type == SCM_TIMESTAMP) {
    timeval stamp{};
    std::memcpy(&stamp, CMSG_DATA(note), sizeof stamp);
    datagram.arrived = WallTime(stamp.tv_sec * kSecond + (stamp.tv_usec + 1) * kMicrosecond);  // Rounded up.
  }
  return datagram;
}

#endif

template <class Clock>
int64_t read_clock() {
  return std::chrono::duration_cast<std::chrono::nanoseconds>(Clock::now().time_since_epoch()).count();
}

}  // namespace

HostTime local_now() {
#ifdef __linux__
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_RAW, &now);
  return HostTime(now.tv_sec * kSecond + now.tv_nsec);
#elif defined(_WIN32)
  // Not steady_clock: in MinGW's win32 thread model, that is the wall clock.
  LARGE_INTEGER count, per_second;
  QueryPerformanceCounter(&count);
  QueryPerformanceFrequency(&per_second);
  const auto [seconds, rest] = std::lldiv(count.QuadPart, per_second.QuadPart);
  return HostTime(seconds * kSecond + rest * kSecond / per_second.QuadPart);
#else
  return HostTime(read_clock<std::chrono::steady_clock>());
#endif
}

WallTime wall_now() { return WallTime(read_clock<std::chrono::system_clock>()); }

Sockets::Sockets() {
#ifdef _WIN32
  WSADATA data;
  if (const int error = WSAStartup(MAKEWORD(2, 2), &data)) throw std::system_error(error, std::system_category());
#endif
}

Sockets::~Sockets() {
  for (const intptr_t handle : handles_) {
    if (handle != kClosed) close_socket(static_cast<Handle>(handle));
  }
#ifdef _WIN32
  WSACleanup();
#endif
}

bool Sockets::open(bool is_v6) {
  intptr_t& handle = handles_[is_v6];
  if (handle != kClosed) return true;
  handle = static_cast<intptr_t>(socket(is_v6 ? AF_INET6 : AF_INET, SOCK_DGRAM, 0));
  if (handle != kClosed) prepare(static_cast<Handle>(handle));
  return handle != kClosed;
}

std::vector<Endpoint> Sockets::resolve(std::string_view server, uint16_t default_port) {
  const auto [host, port] = split_host_port(server, default_port).value_or(HostPort{});
  if (port == 0) {
    throw std::invalid_argument("'" + std::string(server) +
                                "' is not HOST:PORT or [IPV6]:PORT, with a port from 1 to 65535");
  }
  addrinfo wanted{}, *found = nullptr;
  wanted.ai_socktype = SOCK_DGRAM;
  if (const int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &wanted, &found)) {
    throw std::invalid_argument("cannot find '" + host + "': " + gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  std::vector<Endpoint> endpoints;
  for (; found != nullptr; found = found->ai_next) {
    Endpoint endpoint{.size = static_cast<uint32_t>(found->ai_addrlen), .is_v6 = found->ai_family == AF_INET6};
    if (endpoint.size > endpoint.address.size() || !open(endpoint.is_v6)) continue;
    std::memcpy(endpoint.address.data(), found->ai_addr, endpoint.size);
    const auto first_v6 = std::find_if(endpoints.begin(), endpoints.end(), [](auto& one) { return one.is_v6; });
    endpoints.insert(endpoint.is_v6 ? endpoints.end() : first_v6, endpoint);
  }
  if (endpoints.empty())
    throw std::system_error(last_error(), std::system_category(), "cannot open a socket for " + host);
  return endpoints;
}

int Sockets::send(const Endpoint& to, std::span<const uint8_t> bytes) {
  const auto sent = sendto(static_cast<Handle>(handles_[to.is_v6]), reinterpret_cast<const char*>(bytes.data()),
                           static_cast<int>(bytes.size()), 0, reinterpret_cast<const sockaddr*>(to.address.data()),
                           static_cast<socklen_t>(to.size));
  return sent < 0 ? last_error() : 0;
}

std::optional<Datagram> Sockets::receive(std::span<uint8_t> buffer) {
  for (const intptr_t handle : handles_) {
    if (handle == kClosed) continue;
    if (const auto datagram = receive_from(static_cast<Handle>(handle), buffer)) return datagram;
  }
  return std::nullopt;
}

void Sockets::wait(Nanos longest) {
  std::array<pollfd, 2> sockets{};
  unsigned count = 0;
  for (const intptr_t handle : handles_) {
    if (handle != kClosed) sockets[count++] = {static_cast<Handle>(handle), POLLIN, 0};
  }
  const Nanos rounded_up = std::clamp<Nanos>(longest, 0, kHour) + kMillisecond - 1;
  poll_sockets(sockets.data(), count, static_cast<int>(rounded_up / kMillisecond));
}

}  // namespace shardclock::udp
