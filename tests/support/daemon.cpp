#include "tests/support/daemon.h"

#include <poll.h>

#include "engine/wire/ntp.h"

namespace shardclock::test {

void Daemon::start(const Words& options, const std::function<void()>& prepare) {
  Words command = Words{built("shardclock"), "serve"} + directories() + options;
  if (std::count(options.begin(), options.end(), "--listen") == 0)
    command = command + Words{"--listen", address_.text()};
  process_.emplace(command, prepare);

  const std::string marker = "listening on ";
  eventually([&] { return log().find(marker) != std::string::npos || !process_->running(); });
  const std::string text = log();
  if (text.find(marker) == std::string::npos) throw std::runtime_error("the daemon did not start: " + text);
  const size_t from = text.find(marker) + marker.size();
  address_ = Address::parse(text.substr(from, text.find(' ', from) - from), 0);
}

Bytes native_request(uint64_t nonce, const Session& session) {
  Bytes bytes(native::kSize);
  native::write_request(bytes.data(), nonce, session);
  return bytes;
}

Bytes ntp_request(uint64_t transmit) {
  Bytes bytes(ntp::kSize);
  ntp::write_request(bytes.data(), transmit);
  return bytes;
}

UdpSocket::UdpSocket(const Address& server, const std::string& from)
    : server_(server), socket_(checked(socket(server.any.sa_family, SOCK_DGRAM | SOCK_CLOEXEC, 0), "socket")) {
  if (from.empty()) return;
  const Address local = Address::parse(from, 0);
  checked(bind(fd(), &local.any, local.size()), "bind");
}

void UdpSocket::send(std::span<const uint8_t> bytes) const {
  checked(sendto(fd(), bytes.data(), bytes.size(), 0, &server_.any, server_.size()), "sendto");
}

std::optional<Bytes> UdpSocket::receive(Nanos deadline, Address* sender) const {
  pollfd event{.fd = fd(), .events = POLLIN};
  if (poll(&event, 1, static_cast<int>(deadline / kMillisecond)) <= 0) return std::nullopt;
  Bytes bytes(2048);
  Address from;
  socklen_t size = sizeof from;
  bytes.resize(checked(recvfrom(fd(), bytes.data(), bytes.size(), 0, &from.any, &size), "recvfrom"));
  if (sender != nullptr) *sender = from;
  return bytes;
}

native::Reply UdpSocket::ping(const Session& session) {
  send(native_request(++nonce_, session));
  const Bytes bytes = receive().value_or(Bytes{});
  native::Reply reply;
  if (native::read_reply(bytes.data(), bytes.size(), session, reply) != native::ReplyCheck::ok ||
      reply.nonce != nonce_) {
    throw std::runtime_error("the server did not answer the ping");
  }
  return reply;
}

}  // namespace shardclock::test
