// frames HOST:PORT: a Windows game at 30 frames a second, on the server's own host. It prints how far the UDP helper's
// UTC is from the system's, which the server publishes.
#ifdef _WIN32

#include <shardclock/client.hpp>
#include <windows.h>

#include <algorithm>
#include <cstdio>

namespace {

constexpr DWORD kFrameMs = 33;
constexpr int kSettlingFrames = 300, kMeasuredFrames = 900;

int64_t system_utc_ns() {
  constexpr int64_t kUnitNs = 100, kUnitsFrom1601To1970 = 116'444'736'000'000'000;
  FILETIME time;
  GetSystemTimePreciseAsFileTime(&time);
  return (((int64_t{time.dwHighDateTime} << 32) | time.dwLowDateTime) - kUnitsFrom1601To1970) * kUnitNs;
}

}  // namespace

int main(int argc, char** argv) {
  shardclock::udp_client client({argv + 1, argv + argc});
  std::vector<double> errors_ms;
  for (int frame = 0; frame < kSettlingFrames + kMeasuredFrames; ++frame, Sleep(kFrameMs)) {
    client.update();
    const int64_t utc = client.status(shardclock::udp_client::now()).utc_ns, truth = system_utc_ns();
    if (frame < kSettlingFrames) continue;
    if (utc == SHARDCLOCK_NO_TIME) throw std::runtime_error("the client has no time");
    errors_ms.push_back(static_cast<double>(std::abs(utc - truth)) / 1e6);
  }
  std::sort(errors_ms.begin(), errors_ms.end());
  std::printf("error at 30 fps: median %.3f ms, p95 %.3f ms\n", errors_ms[kMeasuredFrames / 2],
              errors_ms[kMeasuredFrames * 95 / 100]);
}

#endif
