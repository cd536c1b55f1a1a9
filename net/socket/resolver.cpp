#include "net/socket/resolver.h"

#include <fmt/format.h>
#include <netdb.h>

#include <condition_variable>
#include <cstring>
#include <mutex>
#include <thread>

namespace shardclock {
namespace {

bool is_name(const std::string& host) {
  return host.find_first_not_of("0123456789.") != std::string::npos && host.find(':') == std::string::npos;
}

// DNS servers rotate their answers, and a peer that moved at each lookup would lose its measurements.
void put_in_order(std::vector<Address>& found, const std::vector<Address>& before) {
  const std::string chosen = before.empty() ? "" : before.front().text();
  std::stable_partition(found.begin(), found.end(), [](const Address& each) { return !each.is_v6(); });
  std::stable_partition(found.begin(), found.end(), [&](const Address& each) { return each.text() == chosen; });
}

}  // namespace

std::vector<Address> look_up_host(const HostPort& name) {
  const addrinfo hints{.ai_socktype = SOCK_DGRAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(name.host.c_str(), std::to_string(name.port).c_str(), &hints, &found)) {
    throw UnknownHost(fmt::format("cannot look up {:?}: {}", name.host, gai_strerror(error)));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  std::vector<Address> addresses;
  for (const addrinfo* each = found; each != nullptr; each = each->ai_next) {
    std::memcpy(&addresses.emplace_back().v6, each->ai_addr, each->ai_addrlen);
  }
  return addresses;
}

// getaddrinfo cannot be interrupted, so each name has a thread of its own that nobody joins.
struct Resolver::Table {
  struct Name {
    bool wanted = true;
    bool has_thread = false;  // If so, only that thread erases the name.
    std::vector<Address> addresses;
    std::string failure;
  };

  Table(LookUp how, Nanos every) : look_up(std::move(how)), period(every) {}

  void refresh_while_wanted(const std::string& key, const HostPort& host) {
    pthread_setname_np(pthread_self(), "resolver");
    std::unique_lock lock(mutex);
    Name& name = names.at(key);
    while (name.wanted) {
      lock.unlock();
      std::vector<Address> found;
      std::string failure;
      try {
        found = look_up(host);
      } catch (const std::exception& error) {
        failure = error.what();
      }
      lock.lock();
      put_in_order(found, name.addresses);
      if (!found.empty()) name.addresses = std::move(found);
      name.failure = std::move(failure);
      changed.wait_for(lock, period, [&] { return !name.wanted; });
    }
    names.erase(key);
  }

  const LookUp look_up;
  const std::chrono::nanoseconds period;
  std::mutex mutex;
  std::condition_variable changed;
  std::map<std::string, Name> names;
};

Resolver::Resolver(LookUp look_up, Nanos period) : table_(std::make_shared<Table>(std::move(look_up), period)) {}

Resolver::~Resolver() { want({}, 0); }

void Resolver::want(std::vector<std::string> host_ports, uint16_t default_port) {
  const std::lock_guard lock(table_->mutex);
  for (auto& [key, name] : table_->names) name.wanted = false;
  for (std::string& key : host_ports) {
    const auto entry = table_->names.try_emplace(std::move(key)).first;
    Table::Name& name = entry->second;
    name.wanted = true;
    if (name.has_thread || !name.addresses.empty()) continue;
    try {
      if (const std::optional<HostPort> host = split_host_port(entry->first, default_port);
          host && is_name(host->host)) {
        std::thread(&Table::refresh_while_wanted, table_, entry->first, *host).detach();
        name.has_thread = true;
      } else {
        name.addresses = {Address::parse(entry->first, default_port)};
      }
    } catch (const std::exception& error) {
      name.failure = error.what();
    }
  }
  std::erase_if(table_->names, [](const auto& entry) { return !entry.second.wanted && !entry.second.has_thread; });
  table_->changed.notify_all();
}

std::vector<Address> Resolver::find_all(const std::string& host_port) const {
  const std::lock_guard lock(table_->mutex);
  const auto found = table_->names.find(host_port);
  return found != table_->names.end() && found->second.wanted ? found->second.addresses : std::vector<Address>{};
}

std::optional<Address> Resolver::find(const std::string& host_port) const {
  const std::vector<Address> addresses = find_all(host_port);
  return addresses.empty() ? std::nullopt : std::optional(addresses.front());
}

std::map<std::string, std::string> Resolver::failures() const {
  const std::lock_guard lock(table_->mutex);
  std::map<std::string, std::string> causes;
  for (const auto& [key, name] : table_->names) {
    if (name.wanted && !name.failure.empty()) causes[key] = name.failure;
  }
  return causes;
}

}  // namespace shardclock
