#pragma once

#include <condition_variable>
#include <mutex>
#include <set>

#include "net/socket/resolver.h"

namespace shardclock::test {

// Lookups that a test controls. A silent name's lookup blocks until the name is given an answer.
class FakeDns {
 public:
  // With no addresses, the name is unknown.
  void answer(const std::string& host, std::vector<std::string> addresses) {
    const std::lock_guard lock(zone_->mutex);
    zone_->addresses[host] = std::move(addresses);
    zone_->silent.erase(host);
    zone_->changed.notify_all();
  }
  void silence(const std::string& host) {
    const std::lock_guard lock(zone_->mutex);
    zone_->silent.insert(host);
  }
  int lookups_of(const std::string& host) const {
    const std::lock_guard lock(zone_->mutex);
    return zone_->lookups[host];
  }

  std::vector<Address> operator()(const HostPort& name) const {
    std::unique_lock lock(zone_->mutex);
    ++zone_->lookups[name.host];
    zone_->changed.wait(lock, [&] { return !zone_->silent.contains(name.host); });
    std::vector<Address> found;
    for (const std::string& text : zone_->addresses[name.host]) found.push_back(Address::parse(text, name.port));
    if (found.empty()) throw UnknownHost("no such name");
    return found;
  }

 private:
  struct Zone {
    std::mutex mutex;
    std::condition_variable changed;
    std::map<std::string, std::vector<std::string>> addresses;
    std::map<std::string, int> lookups;
    std::set<std::string> silent;
  };
  std::shared_ptr<Zone> zone_ = std::make_shared<Zone>();
};

}  // namespace shardclock::test
