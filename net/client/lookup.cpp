#include "net/client/lookup.h"

#include <cstring>
#include <thread>

#include "net/client/system.h"

namespace shardclock::udp {
namespace {

// A request may be tried on each, so this limits the work of one frame.
constexpr size_t kMostAddressesOfAFamily = 8;

Addresses get_addresses(const HostPort& name, int flags) {
  [[maybe_unused]] const SocketLibrary library;
  addrinfo wanted{}, *found = nullptr;
  wanted.ai_flags = flags;
  wanted.ai_socktype = SOCK_DGRAM;
  if (const int error = getaddrinfo(name.host.c_str(), std::to_string(name.port).c_str(), &wanted, &found)) {
    return {.failure = "cannot find '" + name.host + "': " + lookup_error_text(error)};
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  std::vector<Endpoint> v4, v6;
  for (; found != nullptr; found = found->ai_next) {
    Endpoint endpoint{.size = static_cast<uint32_t>(found->ai_addrlen)};
    if (endpoint.size > endpoint.address.size()) continue;
    std::memcpy(endpoint.address.data(), found->ai_addr, endpoint.size);
    (endpoint.is_v6() ? v6 : v4).push_back(endpoint);
  }
  Addresses addresses;
  for (size_t index = 0; index < kMostAddressesOfAFamily; ++index) {
    if (index < v4.size()) addresses.endpoints.push_back(v4[index]);
    if (index < v6.size()) addresses.endpoints.push_back(v6[index]);
  }
  return addresses;
}

// A game may unload the library while the calling thread still runs its code.
void keep_library_loaded() {
#ifdef _WIN32
  HMODULE module = nullptr;
  GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     reinterpret_cast<const char*>(&kMostAddressesOfAFamily), &module);
#else
  // The C library unloads no library that has a thread-local object left to destroy.
  [[maybe_unused]] static thread_local const std::string until_the_thread_ends;
#endif
}

}  // namespace

Addresses find_addresses(const HostPort& name) { return get_addresses(name, 0); }
Addresses parse_address(const HostPort& name) { return get_addresses(name, AI_NUMERICHOST); }

Lookup::Lookup(const HostPort& name, FindAddresses find) {
  std::thread([shared = shared_, name, find] {
    keep_library_loaded();
    shared->stage = Stage::running;
    try {
      shared->result = find(name);
    } catch (const std::exception& error) {
      shared->result.failure = error.what();
    }
    shared->stage = Stage::finished;
  }).detach();
}

Lookup::~Lookup() {
  while (shared_->stage == Stage::starting) std::this_thread::yield();
}

}  // namespace shardclock::udp
