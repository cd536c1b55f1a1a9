#include "net/load/generator.h"

#include <linux/sock_diag.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/prctl.h>

#include "engine/os/random.h"
#include "engine/time/host_clock.h"
#include "engine/wire/responder.h"

namespace shardclock {
namespace {

// Enough source ports to spread over a server's reactors, and few enough for any limit on descriptors.
constexpr uint64_t kMaxSockets = 256;
constexpr size_t kBatch = 16;
constexpr Nanos kObserveEvery = 100 * kMillisecond;
// How long after the end overdue requests may still leave.
constexpr Nanos kGrace = 100 * kMillisecond;

HostTime now() { return HostTime(read_kernel_clock(CLOCK_MONOTONIC_RAW)); }

struct Batch {
  // One byte more than a reply, so that a longer datagram shows.
  uint8_t bytes[kBatch][kMaxPacketSize + 1] = {};
  iovec pieces[kBatch] = {};
  mmsghdr messages[kBatch] = {};

  Batch() {
    for (size_t i = 0; i < kBatch; ++i) {
      pieces[i] = {bytes[i], sizeof bytes[i]};
      messages[i].msg_hdr = {.msg_iov = &pieces[i], .msg_iovlen = 1};
    }
  }
};

class Generator {
 public:
  explicit Generator(const LoadPlan& plan)
      : plan_(plan),
        ledger_(plan.crowd, plan.timeout, plan.due_within(plan.timeout) + plan.rate / 2 + kBatch, random_word()),
        poller_(checked(epoll_create1(EPOLL_CLOEXEC), "cannot create an epoll instance")),
        clients_in_a_row_(std::clamp<uint64_t>(plan.crowd.clients / kMaxSockets, 1, kBatch)) {
    while (sockets_.size() < std::min(plan.crowd.clients, kMaxSockets)) add_socket();
  }

  LoadReport run(const LoadObserver& observe) {
    prctl(PR_SET_TIMERSLACK, 1);  // The default would send in bursts 50 µs apart.
    send_on_schedule(observe);
    const HostTime give_up = now() + plan_.timeout;
    while (ledger_.tally().lost() > 0 && now() < give_up) {
      wait_until(give_up);
      receive();
    }
    for (const Descriptor& socket : sockets_) {
      uint32_t memory[SK_MEMINFO_VARS] = {};
      socklen_t size = sizeof memory;
      checked(getsockopt(socket.get(), SOL_SOCKET, SO_MEMINFO, memory, &size), "cannot read a socket's drops");
      report_.dropped_here += memory[SK_MEMINFO_DROPS];
    }
    report_.tally = ledger_.tally();
    return report_;
  }

 private:
  void add_socket() {
    const Address& server = plan_.server;
    const int type = SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC;
    const int fd = sockets_.emplace_back(checked(socket(server.any.sa_family, type, 0), "cannot open a socket")).get();
    const int buffer = 4 << 20;
    checked(setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &buffer, sizeof buffer), "cannot size a socket's buffer");
    if (connect(fd, &server.any, server.size()) != 0) throw_errno(errno, "cannot reach " + server.text());
    epoll_event event = {.events = EPOLLIN, .data = {.fd = fd}};
    checked(epoll_ctl(poller_.get(), EPOLL_CTL_ADD, fd, &event), "cannot watch a socket");
  }

  void send_on_schedule(const LoadObserver& observe) {
    const HostTime start = now();
    const uint64_t& sent = ledger_.tally().sent;
    for (Nanos elapsed = 0, observe_at = kObserveEvery; elapsed < plan_.duration + kGrace; elapsed = now() - start) {
      const uint64_t due = plan_.due_within(std::min(elapsed + 1, plan_.duration));
      if (sent < due) {
        send(due - sent);
      } else if (elapsed >= plan_.duration) {
        break;
      } else {
        const auto next = static_cast<Nanos>(sent / plan_.rate * kSecond + sent % plan_.rate * kSecond / plan_.rate);
        wait_until(start + std::min({next, observe_at, plan_.duration}));
      }
      receive();
      if (elapsed < observe_at) continue;
      observe_at = elapsed + kObserveEvery;
      if (!observe(ledger_.tally(), elapsed)) break;
    }
    report_.elapsed = now() - start;
    const uint64_t overdue = plan_.due_within(std::clamp<Nanos>(report_.elapsed - kGrace, 0, plan_.duration));
    report_.unsent = std::max(overdue, sent) - sent;
  }

  // Neighbouring clients share a socket, so that one system call can send for several.
  int next_socket() const { return sockets_[ledger_.next_client() / clients_in_a_row_ % sockets_.size()].get(); }

  void send(uint64_t due) {
    const int fd = next_socket();
    const HostTime t1 = now();
    unsigned count = 0;
    for (; count < std::min<uint64_t>(due, kBatch) && next_socket() == fd; ++count) {
      out_.pieces[count].iov_len = ledger_.write_request(out_.bytes[count], t1);
    }
    for (unsigned done = 0; done < count;) {
      const int result = sendmmsg(fd, &out_.messages[done], count - done, 0);
      if (result < 0) note_send_error(errno);
      done += std::max(result, 1);
    }
  }

  void note_send_error(int code) {
    if (code == EAGAIN || code == ENOBUFS) {
      ++report_.dropped_here;
    } else {
      report_.network_error = code;
    }
  }

  void wait_until(HostTime deadline) const {
    const timespec timeout = to_timespec(std::max<Nanos>(deadline - now(), 0));
    pollfd readable = {.fd = poller_.get(), .events = POLLIN};
    ppoll(&readable, 1, &timeout, nullptr);
  }

  // Takes a bounded amount, so that a flood of replies cannot hold up the schedule.
  void receive() {
    epoll_event ready[kBatch];
    const int sockets = epoll_wait(poller_.get(), ready, kBatch, 0);
    for (int i = 0; i < sockets; ++i) {
      const int count = recvmmsg(ready[i].data.fd, in_.messages, kBatch, 0, nullptr);
      if (count < 0 && errno != EAGAIN) report_.network_error = errno;
      const HostTime t4 = now();
      for (int m = 0; m < count; ++m) ledger_.receive({in_.bytes[m], in_.messages[m].msg_len}, t4);
    }
  }

  const LoadPlan& plan_;
  Ledger ledger_;
  Descriptor poller_;
  uint64_t clients_in_a_row_;
  std::vector<Descriptor> sockets_;
  Batch out_, in_;
  LoadReport report_;
};

}  // namespace

uint64_t LoadPlan::due_within(Nanos elapsed) const {
  return elapsed / kSecond * rate + (elapsed % kSecond * rate + kSecond - 1) / kSecond;
}

LoadReport run_load(const LoadPlan& plan, const LoadObserver& observe) { return Generator(plan).run(observe); }

}  // namespace shardclock
