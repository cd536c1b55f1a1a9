// HTTP to etcd's v3 JSON gateway, at whichever of its endpoints answers.
#pragma once

#include <memory>
#include <stdexcept>

#include "net/cluster/settings.h"
#include "net/socket/thread.h"

namespace shardclock::cluster {

struct EtcdError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// One thread at a time.
class Gateway {
 public:
  // Throws if a certificate or key cannot be read.
  explicit Gateway(const ClusterSettings& settings);

  // The body of a 200 reply. It stays with one endpoint until that fails, and then tries each of the others, so a
  // request may be carried out twice. Throws EtcdError.
  std::string post(const std::string& path, const std::string& body);
  // For an endpoint that answered 200, but with an error.
  void try_next() { current_ = (current_ + 1) % endpoints_.size(); }
  // Requests fail within a second of this signal, so that a hung etcd cannot hold up a stop.
  void give_up_on(const StopSignal& stop);

 private:
  std::string post_to(const std::string& endpoint, const std::string& path, const std::string& body);

  std::vector<std::string> endpoints_;
  size_t current_ = 0;
  std::unique_ptr<void, void (*)(void*)> curl_;
};

}  // namespace shardclock::cluster
