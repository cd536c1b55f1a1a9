#include "net/cluster/gateway.h"

#include <curl/curl.h>
#include <fmt/format.h>

namespace shardclock::cluster {
namespace {

// Short enough to reach a second endpoint within a lease.
constexpr long kConnectMilliseconds = 1000, kRequestMilliseconds = 2000;
constexpr size_t kMaxReply = 4 << 20;

size_t append(const char* bytes, size_t /*one*/, size_t size, void* to) {
  auto& reply = *static_cast<std::string*>(to);
  if (reply.size() + size > kMaxReply) return 0;
  reply.append(bytes, size);
  return size;
}

// Without any user name and password.
std::string printable(const std::string& url) {
  const size_t at = url.rfind('@');
  return at == url.npos ? url : url.substr(0, url.find("//") + 2) + url.substr(at + 1);
}

void set_file(CURL* curl, CURLoption option, const Path& path, const char* flag) {
  if (path.empty()) return;
  if (access(path.c_str(), R_OK) != 0) {
    const int code = errno;
    throw_errno(code, fmt::format("cannot read {} {}", flag, path.string()));
  }
  curl_easy_setopt(curl, option, path.c_str());
}

}  // namespace

Gateway::Gateway(const ClusterSettings& settings)
    : endpoints_(settings.etcd), curl_(curl_easy_init(), [](void* curl) { curl_easy_cleanup(curl); }) {
  if (!curl_) throw std::runtime_error("cannot start libcurl");
  for (std::string& endpoint : endpoints_) endpoint.erase(endpoint.find_last_not_of('/') + 1);
  CURL* curl = curl_.get();
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_PROXY, "");  // The environment's proxy is for the world outside the cluster.
  // etcd takes HTTP/2 connections for gRPC, or shares them with it.
  curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, kConnectMilliseconds);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, kRequestMilliseconds);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, append);
  set_file(curl, CURLOPT_CAINFO, settings.etcd_ca_file, "--etcd-ca-file");
  set_file(curl, CURLOPT_SSLCERT, settings.etcd_cert_file, "--etcd-cert-file");
  set_file(curl, CURLOPT_SSLKEY, settings.etcd_key_file, "--etcd-key-file");
  // A named authority is the only one trusted.
  if (!settings.etcd_ca_file.empty()) curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);
}

void Gateway::give_up_on(const StopSignal& stop) {
  const curl_xferinfo_callback stopped = [](void* signal, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    return static_cast<const StopSignal*>(signal)->raised() ? 1 : 0;
  };
  curl_easy_setopt(curl_.get(), CURLOPT_XFERINFOFUNCTION, stopped);
  curl_easy_setopt(curl_.get(), CURLOPT_XFERINFODATA, &stop);
  curl_easy_setopt(curl_.get(), CURLOPT_NOPROGRESS, 0L);
}

std::string Gateway::post(const std::string& path, const std::string& body) {
  std::string causes;
  for (size_t tries = 0; tries < endpoints_.size(); ++tries, try_next()) {
    try {
      return post_to(endpoints_[current_], path, body);
    } catch (const EtcdError& error) {
      causes += fmt::format("{}{}: {}", causes.empty() ? "" : "; ", printable(endpoints_[current_]), error.what());
    }
  }
  throw EtcdError(causes);
}

std::string Gateway::post_to(const std::string& endpoint, const std::string& path, const std::string& body) {
  CURL* curl = curl_.get();
  std::string reply;
  char cause[CURL_ERROR_SIZE] = "";
  curl_easy_setopt(curl, CURLOPT_URL, (endpoint + path).c_str());
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.c_str());
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, cause);
  const CURLcode result = curl_easy_perform(curl);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, nullptr);
  if (result == CURLE_WRITE_ERROR) throw EtcdError("its reply is larger than 4 MiB");
  if (result != CURLE_OK) throw EtcdError(cause[0] != '\0' ? cause : curl_easy_strerror(result));
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  if (status != 200) throw EtcdError(fmt::format("HTTP {} {}", status, reply.substr(0, 120)));
  return reply;
}

}  // namespace shardclock::cluster
