// Compares the t3 of every reply with the moment at which its frame left the server's interface.
//
//   testbed_departures INTERFACE [RUN_DIR]
//
// It prints an empty line once it is watching, and a line of JSON when its input ends. Replies are NTP, whose t3 is
// wall time. With RUN_DIR they are native, and t3 is the shard time that is published there.
#include <bpf/libbpf.h>
#include <fmt/format.h>
#include <poll.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <vector>

#include "bench/testbed/attached_program.h"
#include "bench/testbed/departure_log.h"
#include "engine/shm/clock_segment.h"
#include "engine/wire/native.h"
#include "engine/wire/ntp.h"

namespace shardclock::testbed {
namespace {

class Tap {
 public:
  explicit Tap(const char* interface) {
    libbpf_set_print(nullptr);
    object_.reset(bpf_object__open(DEPARTURES_BPF));
    if (!object_ || bpf_object__load(object_.get()) != 0) throw_errno(errno, "cannot load " DEPARTURES_BPF);
    hook_.ifindex = interface_index(interface);
    bpf_tc_opts filter = {};
    filter.sz = sizeof filter;
    filter.prog_fd = bpf_program__fd(bpf_object__next_program(object_.get(), nullptr));
    if (bpf_tc_hook_create(&hook_) != 0 || bpf_tc_attach(&hook_, &filter) != 0) {
      throw_errno(errno, std::string("cannot attach a traffic-control program to ") + interface);
    }
  }

  // Leaves the interface as it was.
  std::unique_ptr<DepartureLog> finish() {
    hook_.attach_point = static_cast<bpf_tc_attach_point>(BPF_TC_INGRESS | BPF_TC_EGRESS);
    checked(bpf_tc_hook_destroy(&hook_), "cannot detach the program");
    const uint32_t key = 0;
    auto log = std::make_unique<DepartureLog>();
    const bpf_map* globals = bpf_object__find_map_by_name(object_.get(), ".bss");
    checked(bpf_map__lookup_elem(globals, &key, sizeof key, log.get(), sizeof *log, 0), "cannot read the departures");
    return log;
  }

 private:
  std::unique_ptr<bpf_object, decltype(&bpf_object__close)> object_{nullptr, bpf_object__close};
  bpf_tc_hook hook_ = {.sz = sizeof hook_, .attach_point = BPF_TC_EGRESS};
};

// Converts the kernel's monotonic time to the server's, between readings of both that are a few milliseconds apart.
class ClockMap {
 public:
  explicit ClockMap(std::function<Nanos()> server_now) : server_now_(std::move(server_now)) {}

  // Keeps the tightest of several tries, which is good to a few tens of nanoseconds.
  void take_reading() {
    constexpr int kTries = 16;
    Pair best;
    Nanos tightest = INT64_MAX;
    for (int i = 0; i < kTries; ++i) {
      const Nanos before = read_kernel_clock(CLOCK_MONOTONIC), server = server_now_();
      const Nanos width = read_kernel_clock(CLOCK_MONOTONIC) - before;
      if (width < tightest) best = {before + width / 2, server - before - width / 2};
      tightest = std::min(tightest, width);
    }
    pairs_.push_back(best);
  }

  Nanos convert(Nanos monotonic) const {
    const auto after = std::partition_point(pairs_.begin() + 1, pairs_.end() - 1,
                                            [&](const Pair& pair) { return pair.monotonic < monotonic; });
    const Pair& before = *(after - 1);
    return monotonic + before.lead +
           (after->lead - before.lead) * (monotonic - before.monotonic) / (after->monotonic - before.monotonic);
  }

 private:
  struct Pair {
    Nanos monotonic = 0;
    Nanos lead = 0;  // Of the server's clock.
  };

  std::function<Nanos()> server_now_;
  std::vector<Pair> pairs_;
};

struct Comparison {
  Nanos late;   // t3 less the departure.
  Nanos error;  // What the reply says that its stamps may be off by.
};

Comparison compare_native(const uint8_t* reply, Nanos left) {
  return {load<int64_t>(reply + native::kT3At) - left, load<int64_t>(reply + native::kErrorsAt) & native::kMaxError};
}

Comparison compare_ntp(const uint8_t* reply, Nanos left) {
  const uint64_t t3 = __builtin_bswap64(load<uint64_t>(reply + ntp::kTransmitAt));
  const auto fractions = static_cast<double>(static_cast<int64_t>(t3 - ntp::timestamp({}, left)));
  const double dispersion = __builtin_bswap32(load<uint32_t>(reply + ntp::kDispersionAt));
  return {std::llround(std::ldexp(fractions, -32) * kSecond), std::llround(std::ldexp(dispersion, -16) * kSecond)};
}

void run(const char* interface, const char* run_dir) {
  constexpr int kMillisecondsBetweenReadings = 20;
  const auto shard = run_dir != nullptr ? std::make_unique<OpenClock>(run_dir) : nullptr;
  ClockMap clock([&] { return shard ? shard->reader().now().ns : read_kernel_clock(CLOCK_REALTIME); });
  clock.take_reading();
  Tap tap(interface);
  fmt::print("\n");
  std::fflush(stdout);
  for (pollfd input = {STDIN_FILENO, POLLIN}; poll(&input, 1, kMillisecondsBetweenReadings) == 0;) clock.take_reading();
  clock.take_reading();
  const std::unique_ptr<DepartureLog> log = tap.finish();
  if (log->count == 0) throw std::runtime_error("no reply passed traffic control; those of XDP never do");

  std::vector<Nanos> errors;
  Nanos latest = INT64_MIN;
  size_t beyond_error = 0;
  for (const DepartureLog::Entry& entry : std::span(log->entries, std::min(log->count, DepartureLog::kCapacity))) {
    const auto [late, error] = (shard ? compare_native : compare_ntp)(entry.reply, clock.convert(entry.monotonic));
    errors.push_back(std::abs(late));
    latest = std::max(latest, late);
    beyond_error += late > error ? 1 : 0;
  }
  std::sort(errors.begin(), errors.end());
  fmt::print(R"({{"departures":{},"t3_p50_ns":{},"t3_p99_ns":{},"t3_latest_ns":{},"t3_beyond_error":{}}})"
             "\n",
             errors.size(), errors[errors.size() / 2], errors[errors.size() * 99 / 100], latest, beyond_error);
}

}  // namespace
}  // namespace shardclock::testbed

int main(int argc, char** argv) try {
  if (argc != 2 && argc != 3) throw std::invalid_argument("usage: testbed_departures INTERFACE [RUN_DIR]");
  shardclock::testbed::run(argv[1], argv[2]);
} catch (const std::exception& error) {
  fmt::print(stderr, "testbed_departures: {}\n", error.what());
  return 1;
}
