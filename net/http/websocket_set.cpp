#include "net/http/websocket_set.h"

#include <sys/epoll.h>

namespace shardclock::http {
namespace {

// New connections and requests get a turn after so many WebSockets.
constexpr int kReadyBatch = 128;

// Among thousands of connections, each has left the cache since its last ping. A batch's misses overlap this way.
template <class Object>
void prefetch(const Object& object) {
  constexpr size_t kCacheLine = 64;
  for (size_t at = 0; at < sizeof object; at += kCacheLine)
    __builtin_prefetch(reinterpret_cast<const char*>(&object) + at);
}

}  // namespace

WebSocketSet::Member::Member(WebSocketSet& set, Descriptor socket, Source player)
    : set(set), websocket(set.server_, *this, std::move(socket), player) {}

WebSocketSet::Member::~Member() {
  // Closing would not do this while a forked child still holds the socket.
  set.watch(*this, EPOLL_CTL_DEL);
  set.server_.admission.leave(*this);
}

WebSocketSet::WebSocketSet(ServerState& server, asio::io_context& io)
    : server_(server),
      poller_(io, checked(epoll_create1(EPOLL_CLOEXEC), "cannot create an epoll instance")),
      idle_timer_(io),
      buffers_(server.site.answer ? kReadyBatch : 0) {}

void WebSocketSet::resume() {
  if (!awaiting_sockets_) await_sockets();
  if (!awaiting_idleness_) await_idleness();
}

void WebSocketSet::adopt(Admission::Entry& upgraded, Descriptor socket, Source player) {
  Member& member = members_.emplace_front(*this, std::move(socket), player);
  member.place = members_.begin();
  server_.admission.hand_over(upgraded, member);
  if (!watch(member, EPOLL_CTL_ADD)) {
    server_.count(Refusal::full);
    members_.erase(member.place);
  }
  resume();
}

void WebSocketSet::await_sockets() {
  poller_.async_wait(asio::posix::descriptor_base::wait_read, [this](Error) {
    awaiting_sockets_ = false;
    serve_ready();
    await_sockets();
  });
  awaiting_sockets_ = true;
}

// One timer serves them all, since whichever was answered longest ago is the next to be idle for too long.
void WebSocketSet::await_idleness() {
  const HostTime now = steady_now();
  const std::optional<HostTime> oldest = server_.admission.evict_idle(now - server_.limits.idle_time);
  if (!oldest) return;
  idle_timer_.expires_after(std::chrono::nanoseconds(*oldest + server_.limits.idle_time - now));
  idle_timer_.async_wait([this](Error) {
    awaiting_idleness_ = false;
    await_idleness();
  });
  awaiting_idleness_ = true;
}

// Each step is taken for the whole batch, since the kernel runs one kind of call faster many times over than two in
// rotation. The wait that this adds lies between t2 and t3. No member ends another, so the pointers stay good.
void WebSocketSet::serve_ready() {
  epoll_event events[kReadyBatch];
  const std::span ready(events, std::max(epoll_wait(poller_.native_handle(), events, kReadyBatch, 0), 0));
  const auto member_of = [](const epoll_event& event) -> Member& { return *static_cast<Member*>(event.data.ptr); };
  for (const epoll_event& event : ready) prefetch(member_of(event));
  for (size_t i = 0; i < ready.size(); ++i) member_of(ready[i]).websocket.read(buffers_[i]);
  const HostTime now = steady_now();
  for (const epoll_event& event : ready) {
    if (Member& member = member_of(event); !answer(member, event.events, now)) members_.erase(member.place);
  }
}

bool WebSocketSet::answer(Member& member, uint32_t events, HostTime now) {
  using Next = WebSocket::Next;
  try {
    const Next next = member.websocket.answer(now);
    if (next == Next::close) return false;
    // Events are edge-triggered, and watching anew raises one for whatever is left: bytes, or the end of the stream.
    if (next == Next::read && events == EPOLLIN) return true;
    member.writing = next == Next::write;
    return watch(member, EPOLL_CTL_MOD);
  } catch (const std::bad_alloc&) {
    server_.count(Refusal::full);
    return false;
  }
}

bool WebSocketSet::watch(Member& member, int operation) {
  epoll_event event = {.events = EPOLLET | (member.writing ? EPOLLOUT : EPOLLIN | EPOLLRDHUP), .data = {&member}};
  return epoll_ctl(poller_.native_handle(), operation, member.websocket.fd(), &event) == 0;
}

}  // namespace shardclock::http
