// The reads that ReadCost.cs times, as a game in C calls them.
#include <shardclock/reader.h>
#include <shardclock/udp.h>

#include <cstdlib>
#include <string_view>

namespace {

shardclock_udp* synced_udp() {
  const char* server = std::getenv("SHARDCLOCK_SERVER");
  shardclock_udp* udp = shardclock_udp_open(&server, 1, nullptr, nullptr, 0);
  if (udp == nullptr || shardclock_udp_update(udp, 10'000'000'000) == 0) std::abort();
  return udp;
}

}  // namespace

extern "C" void c_loop(const char* name, int calls) {
  static const shardclock_reader* const reader = shardclock_open(nullptr);
  static shardclock_local* const local = shardclock_local_open(reader);
  static shardclock_udp* const udp = synced_udp();
  static const shardclock_client* const client = shardclock_udp_client(udp);
  static const int64_t now = shardclock_udp_clock();
  shardclock_reading reading;
  shardclock_client_reading synced;

  const auto repeat = [&](std::string_view read, auto call) {
    if (read != name) return;
    for (int i = 0; i < calls; ++i) call(i);
  };
  repeat("Reader.Now", [&](int) { shardclock_now(reader); });
  repeat("Reader.Read", [&](int) { shardclock_read(reader, &reading); });
  repeat("LocalTimeline.Now", [&](int) { shardclock_local_now(local); });
  repeat("UdpSync.Now", [&](int) { shardclock_udp_now(udp); });
  repeat("UdpSync.Read", [&](int) { shardclock_udp_read(udp, &synced); });
  repeat("Client.Time", [&](int i) { shardclock_client_time(client, now + i); });
  repeat("Client.Read", [&](int i) { shardclock_client_read(client, now + i, &synced); });
}
