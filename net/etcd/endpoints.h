// Gets a request served by whichever member of etcd can. Each address of each URL's name is an endpoint.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "net/etcd/http.h"

namespace shardclock::etcd {

struct NoSuchLease : Error {
  using Error::Error;
};

class Endpoints {
 public:
  // Throws if a reply has another shape than it expects.
  using ReadReply = std::function<void(const nlohmann::json&)>;

  Endpoints(const Settings& settings, Resolver::LookUp look_up);

  // It stays with one endpoint until that fails, and then tries each of the others, so a request may be carried out
  // twice. Returns the failures that came before the success, if any. Throws Error.
  std::string call(const std::string& path, const nlohmann::json& request, const ReadReply& read);
  void give_up_on(const StopSignal& stop) { stop_ = &stop; }

 private:
  struct Endpoint {
    const Url* url;
    Address address;
    std::string name;  // For messages, and unique.
  };

  std::vector<Endpoint> in_order_of_trial() const;
  bool awaits_first_lookup() const;
  std::vector<std::string> lookup_failures() const;
  void call_one(const Endpoint& endpoint, const std::string& path, const std::string& body, const ReadReply& read);

  std::vector<Url> urls_;
  Resolver resolver_;
  HttpClient http_;
  std::string last_good_;
  const StopSignal never_;
  const StopSignal* stop_ = &never_;
};

}  // namespace shardclock::etcd
