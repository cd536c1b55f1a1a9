#include "net/http/http_server.h"

#include "net/http/connection.h"
#include "net/socket/thread.h"

namespace shardclock {
namespace {

constexpr int kSocketBuffer = 8 * 1024;
constexpr size_t kLeastBacklog = 64;
constexpr uint64_t kAcceptsPerBudget = 256;  // Reading the memory limits takes a few files.

Descriptor open_listener(const Address& address, const std::string& name, int backlog) {
  Descriptor listener(socket(address.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int on = 1, off = 0;
  setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  // Connections inherit these. Set later, the first would shrink a window that the client has already been promised.
  setsockopt(listener.get(), SOL_SOCKET, SO_RCVBUF, &kSocketBuffer, sizeof kSocketBuffer);
  setsockopt(listener.get(), SOL_SOCKET, SO_SNDBUF, &kSocketBuffer, sizeof kSocketBuffer);
  if (address.is_v6()) setsockopt(listener.get(), IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off);
  if (!listener || bind(listener.get(), &address.any, address.size()) != 0 || listen(listener.get(), backlog) != 0) {
    const int error = errno;
    throw_errno(error, "cannot serve --" + name + " on " + address.text(), "choose another address or port");
  }
  return listener;
}

}  // namespace

class HttpServer::Acceptor {
 public:
  Acceptor(const Options& options, Site site)
      : state_{std::move(site), options.limits, TrustedProxies(options.trusted_proxies),
               Admission(options.limits.capacity, options.limits.websockets_per_network)} {
    const size_t backlog = std::clamp<size_t>(options.limits.capacity.total(), kLeastBacklog, SOMAXCONN);
    const Descriptor listener = open_listener(options.listen, options.name, static_cast<int>(backlog));
    address_ = Address::of(listener.get());
    acceptor_.assign(address_.is_v6() ? Tcp::v6() : Tcp::v4(),
                     checked(fcntl(listener.get(), F_DUPFD_CLOEXEC, 0), "cannot keep a socket"));
    fit_memory();
    worker_.emplace(options.name, [this, cores = options.avoided_cores](const StopSignal&) {
      avoid_cores(cores);
      run();
    });
  }
  ~Acceptor() { io_.stop(); }

  const Address& address() const { return address_; }
  const ConnectionCounters& counters() const { return state_.admission.counters(); }

 private:
  using Tcp = boost::asio::ip::tcp;

  void run() {
    while (!io_.stopped()) {
      try {
        if (!accepting_) accept();
        websockets_.resume();
        io_.run();
      } catch (const std::bad_alloc&) {
        // The connection that met it has been closed by the unwinding. The others, and the daemon, go on.
        state_.count(Refusal::full);
      }
    }
  }

  void accept() {
    acceptor_.async_accept(peer_, [this](http::Error error, http::TcpSocket socket) {
      accepting_ = false;
      if (!error) admit(std::move(socket));
      // An error such as a lack of memory would come again at once.
      accept_after(error ? 10 * kMillisecond : state_.limits.accept_pause);
    });
    accepting_ = true;
  }

  void accept_after(Nanos pause) {
    if (pause == 0) return accept();
    pause_.expires_after(std::chrono::nanoseconds(pause));
    pause_.async_wait([this](http::Error) {
      accepting_ = false;
      accept();
    });
    accepting_ = true;
  }

  void admit(http::TcpSocket socket) {
    // Only by now have the daemon's other threads mapped their stacks and heaps.
    if (accepted_ == 0) memory_ = MemoryBudget();
    if (accepted_++ % kAcceptsPerBudget == 0) fit_memory();
    Address peer;
    std::memcpy(&peer.v6, peer_.data(), peer_.size());
    http::serve_connection(state_, websockets_, std::move(socket), peer);
  }

  void fit_memory() { state_.admission.set_capacity(state_.limits.capacity.within(memory_.connections())); }

  http::ServerState state_;  // Outlives the connections, which die with io_.
  MemoryBudget memory_;
  boost::asio::io_context io_{1};
  boost::asio::basic_socket_acceptor<Tcp, http::Executor> acceptor_{io_};
  http::WebSocketSet websockets_{state_, io_};
  http::Timer pause_{io_};
  bool accepting_ = false;  // Whether an accept, or the pause before one, is under way.
  uint64_t accepted_ = 0;
  Tcp::endpoint peer_;
  Address address_;
  std::optional<Worker> worker_;
};

HttpServer::HttpServer(const Options& options, Site site)
    : acceptor_(std::make_unique<Acceptor>(options, std::move(site))) {}

HttpServer::~HttpServer() = default;

const Address& HttpServer::address() const { return acceptor_->address(); }
const ConnectionCounters& HttpServer::counters() const { return acceptor_->counters(); }

}  // namespace shardclock
