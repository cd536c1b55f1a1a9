#include "net/etcd/http.h"

#include <curl/curl.h>
#include <fmt/format.h>

#include <array>

namespace shardclock::etcd {
namespace {

// Short enough to reach a second endpoint within a lease.
constexpr long kConnectMilliseconds = 1000, kRequestMilliseconds = 2000;
constexpr size_t kMaxReply = 4 << 20;

template <class Handle, auto kFree>
using Owned = std::unique_ptr<Handle, std::integral_constant<decltype(kFree), kFree>>;
using List = Owned<curl_slist, curl_slist_free_all>;

size_t append(const char* bytes, size_t /*one*/, size_t size, void* to) {
  auto& reply = *static_cast<std::string*>(to);
  if (reply.size() + size > kMaxReply) return 0;
  reply.append(bytes, size);
  return size;
}

void set_file(CURL* curl, CURLoption option, const Path& path, const char* flag) {
  if (path.empty()) return;
  if (access(path.c_str(), R_OK) != 0) {
    const int code = errno;
    throw_errno(code, fmt::format("cannot read {} {}", flag, path.string()));
  }
  curl_easy_setopt(curl, option, path.c_str());
}

std::string part_of(CURLU* url, CURLUPart part) {
  char* text = nullptr;
  curl_url_get(url, part, &text, CURLU_DEFAULT_PORT);
  const Owned<char, curl_free> owner(text);
  return text == nullptr ? "" : text;
}

// Nothing, if `stop` was raised first. curl_easy_perform would look at it only once a second.
std::optional<CURLcode> perform(CURLM* multi, CURL* curl, const StopSignal& stop) {
  std::optional<CURLcode> result;
  curl_multi_add_handle(multi, curl);
  while (!stop.raised()) {
    int count = 0;
    if (curl_multi_perform(multi, &count) != CURLM_OK || count == 0) {
      const CURLMsg* done = curl_multi_info_read(multi, &count);
      result = done != nullptr ? done->data.result : CURLE_OUT_OF_MEMORY;
      break;
    }
    curl_waitfd stopped{.fd = stop.fd(), .events = CURL_WAIT_POLLIN};
    curl_multi_poll(multi, &stopped, 1, kRequestMilliseconds, nullptr);
  }
  curl_multi_remove_handle(multi, curl);
  return result;
}

}  // namespace

Url Url::parse(const std::string& text) {
  const Owned<CURLU, curl_url_cleanup> url(curl_url());
  const CURLUcode result = curl_url_set(url.get(), CURLUPART_URL, text.c_str(), 0);
  const std::string scheme = part_of(url.get(), CURLUPART_SCHEME);
  if (result != CURLUE_OK || (scheme != "http" && scheme != "https")) {
    throw std::invalid_argument(fmt::format("bad etcd URL {:?}; write it as http://HOST:2379 or https://HOST:2379",
                                            text.substr(text.rfind('@') + 1)));
  }
  return {.base = text.substr(0, text.find_last_not_of('/') + 1),
          .host_port = part_of(url.get(), CURLUPART_HOST) + ":" + part_of(url.get(), CURLUPART_PORT),
          .is_tls = scheme == "https"};
}

struct HttpClient::Handles {
  // With this header, a member that has no leader refuses at once, where it would wait for one.
  List headers{curl_slist_append(nullptr, "Grpc-Metadata-hasleader: true")};
  List route;
  std::array<char, CURL_ERROR_SIZE> cause{};
  Owned<CURL, curl_easy_cleanup> easy{curl_easy_init()};
  Owned<CURLM, curl_multi_cleanup> multi{curl_multi_init()};
};

HttpClient::HttpClient(const Settings& settings) : handles_(std::make_unique<Handles>()) {
  CURL* curl = handles_->easy.get();
  if (curl == nullptr || !handles_->multi) throw std::runtime_error("cannot start libcurl");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_PROXY, "");  // The environment's proxy is for the world outside the cluster.
  // etcd takes HTTP/2 connections for gRPC, or shares them with it.
  curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, handles_->headers.get());
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, kConnectMilliseconds);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, kRequestMilliseconds);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, append);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, handles_->cause.data());
  set_file(curl, CURLOPT_CAINFO, settings.ca_file, "--etcd-ca-file");
  set_file(curl, CURLOPT_SSLCERT, settings.cert_file, "--etcd-cert-file");
  set_file(curl, CURLOPT_SSLKEY, settings.key_file, "--etcd-key-file");
  // A named authority is the only one trusted.
  if (!settings.ca_file.empty()) curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);
}

HttpClient::~HttpClient() = default;

HttpReply HttpClient::post(const Url& url, const Address& address, const std::string& path, const std::string& body,
                           const StopSignal& stop) {
  CURL* curl = handles_->easy.get();
  HttpReply reply;
  handles_->route.reset(curl_slist_append(nullptr, ("::" + address.text()).c_str()));  // For any host and port.
  curl_easy_setopt(curl, CURLOPT_CONNECT_TO, handles_->route.get());
  curl_easy_setopt(curl, CURLOPT_URL, (url.base + path).c_str());
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.c_str());
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply.body);
  const std::optional<CURLcode> result = perform(handles_->multi.get(), curl, stop);
  if (!result) throw Error("the request to etcd was given up, to stop");
  if (*result == CURLE_WRITE_ERROR) return {.failure = "its reply is larger than 4 MiB"};
  const char* cause = handles_->cause.data();
  if (*result != CURLE_OK) return {.failure = *cause != '\0' ? cause : curl_easy_strerror(*result)};
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply.status);
  return reply;
}

}  // namespace shardclock::etcd
