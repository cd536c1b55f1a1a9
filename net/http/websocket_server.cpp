#include "net/http/websocket_server.h"

#include <spdlog/spdlog.h>

#include "net/http/demo.h"
#include "net/http/frame_reader.h"
#include "net/http/reactor_cores.h"

namespace shardclock {
namespace {

// How many descriptors connections may have, and leave the rest of the daemon all that it needs.
size_t spare_descriptors(size_t wanted) {
  // For the record, reloads, upstreams, etcd and the admin port's connections.
  constexpr size_t kReserved = 256;
  const size_t free = free_descriptors(wanted + kReserved);
  if (free > kReserved) return free - kReserved;
  throw_errno(EMFILE, "no descriptors are left for WebSockets",
              fmt::format("raise `ulimit -n` or LimitNOFILE by more than {}", kReserved - free));
}

}  // namespace

WebSocketServer::WebSocketServer(const WebSocketSettings& settings, const ServingContext& context, HttpLimits limits,
                                 const GameSegment* game)
    : timeline_(context.clock), policy_(context.policy), counters_(context.counters.add_row(Transport::websocket)) {
  const size_t wanted = limits.capacity.total();
  limits.capacity = limits.capacity.within(spare_descriptors(wanted));
  Demo::Clocks clocks;
  if (settings.demo_clocks && game != nullptr) {
    clocks = [game, shard = context.clock] { return read_named_clocks(*game, shard); };
  }
  server_.emplace(HttpServer::Options{"websocket", settings.listen.value(), limits, settings.trusted_proxies,
                                      reactor_cores(context.counters)},
                  Site{.get = Demo(Demo::installed_folder(), clocks),
                       .answer = [this](auto bytes, size_t size, Source source, WallTime arrived) {
                         return answer(bytes.data(), size, source, arrived);
                       }});
  const size_t limit = connections().limit.get();
  const char* advice = limit < limits.capacity.total() ? "; allow it more memory for more"
                       : limit < wanted                ? "; raise `ulimit -Hn` or LimitNOFILE for more"
                                                       : "";
  spdlog::info("WebSocket and the demo page at http://{}/ for up to {} connections{}", address().text(), limit, advice);
}

size_t WebSocketServer::answer(uint8_t* bytes, size_t size, Source source, WallTime arrived) {
  static_assert(HttpLimits::kMessageBytes >= kMaxPacketSize && http::kShortPayload >= kMaxPacketSize);
  policy_.refresh();
  const WallTime wall(read_kernel_clock(CLOCK_REALTIME));
  const ShardTime now = timeline_.now();
  stamps_.align(wall, now, read_wall_epoch());
  const Decision decision = decide(bytes, size, source, stamps_.convert(arrived), policy_.get(), *limiter_);
  counters_.count(decision.verdict);
  if (decision.verdict != Verdict::answered) return 0;
  const ClockFacts at_t2 = timeline_.facts();
  const ShardTime t3 = timeline_.now();
  counters_.count_dwell(std::max<Nanos>(t3 - decision.t2, 0));
  // A t2 from before the host had time must not leave in a reply that says that it has.
  ClockFacts facts = at_t2.state == State::unsynced ? at_t2 : timeline_.facts();
  facts.error += StampConverter<ShardTime>::error(t3 - decision.t2);
  return finish(decision, t3, facts, bytes);
}

}  // namespace shardclock
