// One pinned thread with its own sockets, ring, timeline, limiter and counters.
#pragma once

#include <future>
#include <optional>

#include "net/reactor/back_end.h"
#include "net/socket/serving_context.h"

namespace shardclock {

enum class IoChoice : uint8_t { automatic, uring, mmsg };

class Reactor {
 public:
  // Returns once it is serving, or throws what stopped it.
  Reactor(int core, IoChoice io, std::vector<Listener> listeners, const ServingContext& context);
  ~Reactor();

  Transport transport() const { return transport_; }
  // Why `automatic` did not choose io_uring; empty if it did.
  const std::string& fallback_reason() const { return fallback_reason_; }

  // Brings the kernel's drop counts into the reactor's row. One thread calls it, often enough that they cannot wrap.
  void collect_kernel_drops();

 private:
  void serve(int core, IoChoice io, const ServingContext& context, const StopSignal& stop);
  std::unique_ptr<BackEnd> choose_back_end(IoChoice io, const StopSignal& stop);

  std::vector<Listener> listeners_;
  Transport transport_ = Transport::mmsg;
  std::string fallback_reason_;
  CounterRow* counters_ = nullptr;
  uint32_t collected_drops_ = 0;
  std::promise<void> started_;
  std::optional<Worker> worker_;
};

}  // namespace shardclock
