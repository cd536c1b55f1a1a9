#include "net/load/generator.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/prctl.h>

#include "engine/os/random.h"
#include "engine/time/host_clock.h"
#include "net/load/load_socket.h"

namespace shardclock {
namespace {

// A run holds the requests of so long. Each leaves when it is due, with only those that are due too.
constexpr Nanos kRunLength = 100 * kMicrosecond;
// How many sockets are read between two sends.
constexpr int kReadBatch = 16;
constexpr Nanos kObserveEvery = 100 * kMillisecond;
// How long after the end overdue requests may still leave.
constexpr Nanos kGrace = 100 * kMillisecond;

HostTime now() { return HostTime(read_kernel_clock(CLOCK_MONOTONIC_RAW)); }

class Generator {
 public:
  explicit Generator(const LoadPlan& plan)
      : plan_(plan),
        ledger_(plan.crowd, plan.timeout, plan.due_within(plan.timeout) + plan.rate / 2 + kMaxRun, random_word(),
                plan.run()),
        poller_(checked(epoll_create1(EPOLL_CLOEXEC), "cannot create an epoll instance")) {
    while (sockets_.size() < ledger_.turns().ports()) add_socket();
  }

  LoadReport run(const LoadObserver& observe) {
    prctl(PR_SET_TIMERSLACK, 1);  // The default would send in bursts 50 µs apart.
    send_on_schedule(observe);
    const HostTime give_up = now() + plan_.timeout;
    while (ledger_.tally().lost() > 0 && now() < give_up) {
      wait_until(give_up);
      receive();
    }
    for (const LoadSocket& socket : sockets_) {
      report_.dropped_here += socket.dropped();
      if (socket.network_error() != 0) report_.network_error = socket.network_error();
    }
    report_.tally = ledger_.tally();
    return report_;
  }

 private:
  void add_socket() {
    epoll_event event = {.events = EPOLLIN, .data = {.u64 = sockets_.size()}};
    const int fd = sockets_.emplace_back(plan_.server, plan_.offloads()).fd();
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

  void send(uint64_t due) {
    const uint64_t first = ledger_.tally().sent, count = std::min(due, ledger_.turns().left_of_run(first));
    uint8_t requests[kMaxRun * kMaxPacketSize];
    size_t size = 0;
    const HostTime t1 = now();
    for (uint64_t i = 0; i < count; ++i) size = ledger_.write_request(&requests[i * size], t1);
    sockets_[ledger_.turns().port(first)].send({requests, count * size}, size);
  }

  void wait_until(HostTime deadline) const {
    const timespec timeout = to_timespec(std::max<Nanos>(deadline - now(), 0));
    pollfd readable = {.fd = poller_.get(), .events = POLLIN};
    ppoll(&readable, 1, &timeout, nullptr);
  }

  // Takes a bounded amount, so that a flood of replies cannot hold up the schedule.
  void receive() {
    epoll_event ready[kReadBatch];
    const int sockets = epoll_wait(poller_.get(), ready, kReadBatch, 0);
    for (int i = 0; i < sockets; ++i) {
      sockets_[ready[i].data.u64].receive(replies_);
      const HostTime t4 = now();
      replies_.for_each([&](std::span<const uint8_t> reply) { ledger_.receive(reply, t4); });
    }
  }

  const LoadPlan& plan_;
  Ledger ledger_;
  Descriptor poller_;
  std::vector<LoadSocket> sockets_;
  ReceiveBatch replies_;
  LoadReport report_;
};

}  // namespace

uint64_t LoadPlan::due_within(Nanos elapsed) const {
  return elapsed / kSecond * rate + (elapsed % kSecond * rate + kSecond - 1) / kSecond;
}

uint64_t LoadPlan::run() const { return std::min<uint64_t>(due_within(kRunLength), kMaxRun); }

LoadReport run_load(const LoadPlan& plan, const LoadObserver& observe) { return Generator(plan).run(observe); }

}  // namespace shardclock
