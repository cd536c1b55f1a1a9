#include "tools/shardclock/service_manager.h"

#include <spdlog/spdlog.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <chrono>
#include <cstdlib>

#include "engine/os/descriptor.h"

namespace shardclock {

void notify_service_manager(const std::string& lines) {
  const char* variable = std::getenv("NOTIFY_SOCKET");
  const std::string_view name = variable == nullptr ? "" : variable;
  if (!name.starts_with('/') && !name.starts_with('@')) return;
  sockaddr_un address{.sun_family = AF_UNIX};
  const size_t size = offsetof(sockaddr_un, sun_path) + name.copy(address.sun_path, sizeof address.sun_path);
  if (name.starts_with('@')) address.sun_path[0] = '\0';  // The abstract namespace.
  const Descriptor sender(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  const timeval patience{.tv_sec = 5};  // A full queue is worth a wait, but must not stop signals being taken.
  setsockopt(sender.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  if (sendto(sender.get(), lines.data(), lines.size(), 0, reinterpret_cast<sockaddr*>(&address), size) < 0) {
    spdlog::warn("cannot notify systemd at {}: {}", name, std::generic_category().message(errno));
  }
}

void notify_reloading() {
  using namespace std::chrono;
  const auto now = duration_cast<microseconds>(steady_clock::now().time_since_epoch());
  notify_service_manager("RELOADING=1\nMONOTONIC_USEC=" + std::to_string(now.count()));
}

}  // namespace shardclock
