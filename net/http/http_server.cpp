// The only file that includes Boost.Beast, which is slow to compile. Its handlers share one type for the same reason.
#include "net/http/http_server.h"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket.hpp>
#include <sys/resource.h>

#include <list>

#include "net/socket/thread.h"

namespace shardclock {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using Error = beast::error_code;
using Executor = asio::io_context::executor_type;
using TcpSocket = asio::basic_stream_socket<asio::ip::tcp, Executor>;
using Steady = std::chrono::steady_clock;
using Timer = asio::basic_waitable_timer<Steady, asio::wait_traits<Steady>, Executor>;
using std::chrono::nanoseconds;

constexpr int kSocketBuffer = 8 * 1024;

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
  nanoseconds window_;
  Steady::time_point window_ends_;
  int events_ = 0;
};

// Beast calls this after the closing frame. Its own version reads for as long as the client goes on sending.
template <class Handler>
void async_teardown(beast::role_type, MeteredSocket& socket, Handler&& handler) {
  socket.drop();
  asio::post(socket.get_executor(), beast::bind_front_handler(std::forward<Handler>(handler), Error()));
}
[[maybe_unused]] void beast_close_socket(MeteredSocket& socket) { socket.drop(); }

class Connection;

// What a server's connections share.
struct Shared {
  const Site site;
  const HttpLimits limits;
  Admission admission;
  std::list<Connection*> requesting;  // Those that are not WebSockets, oldest first.
};

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  // `source` has entered the admission.
  Connection(Shared& shared, TcpSocket accepted, const Address& peer, Source source)
      : shared_(shared),
        stream_(std::move(accepted), shared.limits.flood_window),
        timer_(stream_.get_executor()),
        peer_(peer),
        source_(source),
        request_(std::make_unique<Request>(shared.requesting, this)) {}

  ~Connection() {
    if (socket().flooded()) count(Refusal::flood);
    close();
  }

  void start() {
    Error ignored;
    socket().set_option(asio::ip::tcp::no_delay(true), ignored);
    expire_after(shared_.limits.request_time);
    request_->parser.header_limit(HttpLimits::kHeaderBytes);
    http::async_read_header(socket(), request_->buffer, request_->parser, then(&Connection::on_request));
  }

  void refuse(Refusal why) {
    count(why);
    close();
  }

 private:
  // What a WebSocket no longer needs.
  struct Request {
    Request(std::list<Connection*>& all, Connection* owner) : queue(all), place(all.insert(all.end(), owner)) {}
    ~Request() { leave_queue(); }
    void leave_queue() {
      if (place != queue.end()) queue.erase(std::exchange(place, queue.end()));
    }

    std::list<Connection*>& queue;
    std::list<Connection*>::iterator place;
    beast::flat_buffer buffer{HttpLimits::kHeaderBytes};
    http::request_parser<http::empty_body> parser;
    http::response<http::string_body> response;
  };

  struct Step {
    std::shared_ptr<Connection> connection;
    void (Connection::*next)(Error);
    void operator()(Error error, size_t = 0) const { (*connection.*next)(error); }
  };

  // A connection lives for as long as a step of it is waiting.
  Step then(void (Connection::*next)(Error)) { return {shared_from_this(), next}; }
  MeteredSocket& socket() { return stream_.next_layer(); }
  void count(Refusal why) { shared_.admission.counters().count(why); }

  void close() {
    socket().drop();
    if (request_) request_->leave_queue();
    if (source_) shared_.admission.leave(*std::exchange(source_, std::nullopt));
  }

  void expire_after(Nanos length) {
    timer_.expires_after(nanoseconds(length));
    timer_.async_wait([weak = weak_from_this()](Error error) {
      const std::shared_ptr<Connection> self = error ? nullptr : weak.lock();
      if (self) self->refuse(self->request_ ? Refusal::slow : Refusal::idle);
    });
  }

  void on_request(Error error) {
    if (error == http::error::header_limit || error == http::error::buffer_overflow) {
      return reject(Refusal::too_large, {431, "the request's header is too large\n"});
    }
    if (!socket().is_open() || error == http::error::end_of_stream || error == asio::error::connection_reset) return;
    if (error == http::error::body_limit || (!error && !request_->parser.is_done())) {
      return reject(Refusal::too_large, {413, "a request may not have a body\n"});
    }
    if (error) return reject(Refusal::malformed, {400, "this is not an HTTP request\n"});

    const http::request<http::empty_body>& request = request_->parser.get();
    if (shared_.site.answer && beast::websocket::is_upgrade(request)) return upgrade(request);
    if (request.method() != http::verb::get && request.method() != http::verb::head) {
      return reject(Refusal::malformed, {405, "only GET and HEAD are served\n"});
    }
    const std::string_view target(request.target().data(), request.target().size());
    respond(shared_.site.get(target.substr(0, target.find('?'))));
  }

  void reject(Refusal why, Page page) {
    count(why);
    respond(std::move(page));
  }

  void respond(Page page) {
    http::response<http::string_body>& response = request_->response;
    response.result(page.status);
    response.keep_alive(false);
    response.set(http::field::content_type, page.type);
    response.set(http::field::allow, "GET, HEAD");
    response.set(http::field::cache_control, "no-store");
    response.set("X-Content-Type-Options", "nosniff");
    response.content_length(page.body.size());
    if (request_->parser.get().method() != http::verb::head) response.body() = std::move(page.body);
    http::async_write(socket(), response, then(&Connection::on_responded));
  }

  void on_responded(Error error) {
    if (!error) socket().shutdown(TcpSocket::shutdown_send, error);
    linger(error);
  }

  // Closing with bytes unread would reset the connection, and the client could lose the response.
  void linger(Error error) {
    if (!error) socket().async_read_some(asio::buffer(bytes_), then(&Connection::linger));
  }

  void upgrade(const http::request<http::empty_body>& request) {
    std::string forwarded_for;
    for (auto [field, end] = request.equal_range("X-Forwarded-For"); field != end; ++field) {
      forwarded_for += (forwarded_for.empty() ? "" : ",") + std::string(field->value());
    }
    const std::optional<Source> player = shared_.admission.identify(peer_, forwarded_for);
    if (!player) return reject(Refusal::malformed, {400, "X-Forwarded-For does not end in an IP address\n"});
    shared_.admission.leave(*std::exchange(source_, std::nullopt));
    if (!shared_.admission.enter(*player)) return close();
    source_ = player;
    stream_.async_accept(request, then(&Connection::on_upgraded));
  }

  void on_upgraded(Error error) {
    if (!source_) return;
    if (error) return count(Refusal::malformed);
    request_.reset();
    // A client that never reads would otherwise hold megabytes in the kernel.
    socket().set_option(TcpSocket::send_buffer_size(kSocketBuffer), error);
    stream_.binary(true);
    stream_.read_message_max(HttpLimits::kMessageBytes);
    stream_.control_callback([this](beast::websocket::frame_type, beast::string_view) { socket().count_event(); });
    expire_after(shared_.limits.idle_time);
    read_message(error);
  }

  void read_message(Error error) {
    if (error) return;
    message_.clear();
    stream_.async_read(message_, then(&Connection::on_message));
  }

  void on_message(Error error) {
    if (error == beast::websocket::error::message_too_big || error == beast::websocket::error::buffer_overflow) {
      return count(Refusal::too_large);
    }
    if (error == beast::websocket::condition::protocol_violation) return count(Refusal::malformed);
    socket().count_event();
    if (error || !socket().is_open()) return;
    const size_t size = shared_.site.answer(bytes_, message_.size(), *source_);
    if (size == 0) return read_message({});
    stream_.async_write(asio::buffer(bytes_, size), then(&Connection::read_message));
    expire_after(shared_.limits.idle_time);
  }

  Shared& shared_;
  beast::websocket::stream<MeteredSocket, false> stream_;
  Timer timer_;
  const Address peer_;
  std::optional<Source> source_;  // Nothing, once it has left the admission.
  std::unique_ptr<Request> request_;
  std::array<uint8_t, HttpLimits::kMessageBytes> bytes_{};
  beast::flat_static_buffer_base message_{bytes_.data(), bytes_.size()};
};

Descriptor open_listener(const Address& address, const std::string& name, int backlog) {
  Descriptor listener(socket(address.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int on = 1, off = 0;
  setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  // Connections inherit it. Set later, it would shrink a window that the client has already been promised.
  setsockopt(listener.get(), SOL_SOCKET, SO_RCVBUF, &kSocketBuffer, sizeof kSocketBuffer);
  if (address.is_v6()) setsockopt(listener.get(), IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off);
  if (!listener || bind(listener.get(), &address.any, address.size()) != 0 || listen(listener.get(), backlog) != 0) {
    const int error = errno;
    throw_errno(error, "cannot serve --" + name + " on " + address.text(), "choose another address or port");
  }
  return listener;
}

// Keeps the calling thread off these cores, or if there are no others, behind the threads that are pinned to them.
void give_way(const std::vector<int>& cores) {
  cpu_set_t spare;
  checked(sched_getaffinity(0, sizeof spare, &spare), "sched_getaffinity");
  for (const int core : cores) CPU_CLR(core, &spare);
  if (sched_setaffinity(0, sizeof spare, &spare) == 0) return;
  constexpr int kNicer = 10;
  setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + kNicer);
}

}  // namespace

class HttpServer::Acceptor {
 public:
  Acceptor(const Options& options, Site site)
      : shared_{
            std::move(site), options.limits,
            Admission(options.limits.connections, options.limits.connections_per_network, options.trusted_proxies)} {
    const auto backlog = static_cast<int>(std::min<size_t>(options.limits.connections, SOMAXCONN));
    const Descriptor listener = open_listener(options.listen, options.name, backlog);
    address_ = Address::of(listener.get());
    acceptor_.assign(address_.is_v6() ? asio::ip::tcp::v6() : asio::ip::tcp::v4(),
                     checked(fcntl(listener.get(), F_DUPFD_CLOEXEC, 0), "cannot keep a socket"));
    accept();
    worker_.emplace(options.name, [this, cores = options.avoided_cores](const StopSignal&) {
      give_way(cores);
      io_.run();
    });
  }
  ~Acceptor() { io_.stop(); }

  const Address& address() const { return address_; }
  const ConnectionCounters& counters() const { return shared_.admission.counters(); }

 private:
  void accept() {
    acceptor_.async_accept(peer_, [this](Error error, TcpSocket socket) {
      if (!error) admit(std::move(socket));
      // An error such as a lack of memory would come again at once.
      const Nanos pause = error ? 10 * kMillisecond : shared_.limits.accept_pause;
      if (pause == 0) return accept();
      pause_.expires_after(nanoseconds(pause));
      pause_.async_wait([this](Error) { accept(); });
    });
  }

  void admit(TcpSocket socket) {
    Address peer;
    std::memcpy(&peer.v6, peer_.data(), peer_.size());
    // The oldest unfinished request makes room, so that silent connections cannot shut others out.
    if (shared_.admission.full() && !shared_.requesting.empty()) shared_.requesting.front()->refuse(Refusal::full);
    const Source source = *shared_.admission.identify(peer);
    if (!shared_.admission.enter(source)) return;
    std::make_shared<Connection>(shared_, std::move(socket), peer, source)->start();
  }

  Shared shared_;  // Outlives the connections, which die with io_.
  asio::io_context io_{1};
  asio::basic_socket_acceptor<asio::ip::tcp, Executor> acceptor_{io_};
  Timer pause_{io_};
  asio::ip::tcp::endpoint peer_;
  Address address_;
  std::optional<Worker> worker_;
};

HttpServer::HttpServer(const Options& options, Site site)
    : acceptor_(std::make_unique<Acceptor>(options, std::move(site))) {}

HttpServer::~HttpServer() = default;

const Address& HttpServer::address() const { return acceptor_->address(); }
const ConnectionCounters& HttpServer::counters() const { return acceptor_->counters(); }

}  // namespace shardclock
