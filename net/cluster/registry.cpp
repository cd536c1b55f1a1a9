#include "net/cluster/registry.h"

#include <boost/beast/core/detail/base64.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <charconv>

namespace shardclock::cluster {
namespace {

using Json = nlohmann::json;
namespace base64 = boost::beast::detail::base64;

constexpr size_t kMaxAddress = 261;  // The longest name, and a port.

// The gateway follows protobuf's JSON mapping: bytes are base64, 64-bit integers are strings, and a field that has
// its zero value is left out.
std::string to_base64(std::string_view bytes) {
  std::string text(base64::encoded_size(bytes.size()), '\0');
  text.resize(base64::encode(text.data(), bytes.data(), bytes.size()));
  return text;
}

std::string bytes_in(const Json& object, const char* field) {
  const std::string text = object.value(field, "");
  std::string bytes(text.size(), '\0');
  bytes.resize(base64::decode(bytes.data(), text.data(), text.size()).first);
  return bytes;
}

int64_t integer_in(const Json& object, const char* field) {
  const std::string text = object.value(field, "0");
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size())
    throw EtcdError(fmt::format("bad {} in a reply", field));
  return number;
}

// Posts a request, and hands the reply to `read`. A reply of another shape than `read` expects is an error.
template <class Read>
auto call(Gateway& gateway, const std::string& path, const Json& request, Read&& read) {
  const std::string body = gateway.post(path, request.dump());
  try {
    return read(Json::parse(body));
  } catch (const Json::exception&) {
    gateway.try_next();
    throw EtcdError(fmt::format("unexpected reply to {}: {}", path, body.substr(0, 160)));
  }
}

Json get(const std::string& key) { return {{"request_range", {{"key", to_base64(key)}}}}; }
Json remove(const std::string& key) { return {{"request_delete_range", {{"key", to_base64(key)}}}}; }

Json get_first(const std::string& folder, size_t limit) {
  std::string end = folder;
  ++end.back();
  return {{"request_range", {{"key", to_base64(folder)}, {"range_end", to_base64(end)}, {"limit", limit}}}};
}

Json put(const std::string& key, std::string_view value, int64_t lease = 0) {
  return {{"request_put", {{"key", to_base64(key)}, {"value", to_base64(value)}, {"lease", std::to_string(lease)}}}};
}

// A key that does not exist compares as revision 0.
Json unchanged(const std::string& key, int64_t revision) {
  return {{"key", to_base64(key)}, {"target", "MOD"}, {"result", "EQUAL"}, {"mod_revision", std::to_string(revision)}};
}

struct Entry {
  std::string key;
  std::string value;
  int64_t revision = 0;
  int64_t lease = 0;
};

// The entries that each range of a transaction found.
std::vector<std::vector<Entry>> ranges_in(const Json& reply, size_t count) {
  std::vector<std::vector<Entry>> ranges(count);
  for (size_t i = 0; i < count; ++i) {
    const Json& range = reply.at("responses").at(i).at("response_range");
    if (!range.contains("kvs")) continue;
    for (const Json& entry : range.at("kvs")) {
      ranges[i].push_back({bytes_in(entry, "key"), bytes_in(entry, "value"), integer_in(entry, "mod_revision"),
                           integer_in(entry, "lease")});
    }
  }
  return ranges;
}

bool succeeded(const Json& reply) { return reply.at("header").is_object() && reply.value("succeeded", false); }

std::string encode_peer(const Peer& peer) { return fmt::format("{:08x} {}", peer.id, peer.address); }

// Throws std::invalid_argument, as decode_record() does.
Peer decode_peer(const Entry& entry) {
  constexpr size_t kDigits = 8;
  const std::string& text = entry.value;
  Peer peer;
  const auto is_graphic = [](char c) { return c > ' ' && c <= '~'; };
  const bool sound = text.size() > kDigits + 1 && text.size() <= kDigits + 1 + kMaxAddress && text[kDigits] == ' ' &&
                     std::from_chars(text.data(), &text[kDigits], peer.id, 16).ptr == &text[kDigits] &&
                     std::all_of(text.begin() + kDigits + 1, text.end(), is_graphic);
  if (!sound) throw std::invalid_argument("is not a host's id and address");
  if (entry.lease == 0) throw std::invalid_argument("has no lease, so it would outlive its host");
  peer.address = text.substr(kDigits + 1);
  return peer;
}

// Says whether `decode` took the entry. If not, the view names the first damage.
template <class Decode>
bool decoded(const Entry& entry, View& view, Decode&& decode) {
  try {
    decode();
    return true;
  } catch (const std::invalid_argument& fault) {
    if (view.damage.empty()) view.damage = fmt::format("{} {}", entry.key, fault.what());
    return false;
  }
}

}  // namespace

Registry::Registry(const ClusterSettings& settings, Peer self)
    : gateway_(settings),
      self_(std::move(self)),
      prefix_(settings.etcd_prefix.substr(0, settings.etcd_prefix.find_last_not_of('/') + 1) + "/") {}

std::string Registry::listing_key(Listing listing) const {
  return fmt::format("{}members/{}/{:08x}", prefix_, listing == Listing::synced ? "synced" : "unsynced", self_.id);
}

void Registry::renew_lease() {
  // This call is a stream, so its reply is wrapped, and an error may come with status 200. A lost lease has no TTL.
  const auto lives = [](const Json& reply) { return integer_in(reply.at("result"), "TTL") > 0; };
  if (lease_ != 0 && call(gateway_, "/v3/lease/keepalive", {{"ID", std::to_string(lease_)}}, lives)) return;
  lease_ = call(gateway_, "/v3/lease/grant", {{"TTL", kLease / kSecond}},
                [](const Json& reply) { return integer_in(reply, "ID"); });
  if (lease_ == 0) throw EtcdError("it granted no lease");
}

View Registry::read(bool with_members) {
  renew_lease();
  enum { kRecord, kSeat, kSynced, kUnsynced, kMembers };
  Json gets = {get(prefix_ + "timeline"), get(prefix_ + "root"), get(listing_key(Listing::synced)),
               get(listing_key(Listing::unsynced))};
  if (with_members) gets.push_back(get_first(prefix_ + "members/synced/", kPeers + 1));
  const auto ranges = call(gateway_, "/v3/kv/txn", {{"success", gets}},
                           [&](const Json& reply) { return ranges_in(reply, gets.size()); });

  View view;
  for (const Entry& entry : ranges[kRecord]) {
    view.record_revision = entry.revision;
    view.blocked |= !decoded(entry, view, [&] { view.record = decode_record(entry.value); });
  }
  for (const Entry& entry : ranges[kSeat]) {
    view.root_revision = entry.revision;
    view.seated = entry.lease == lease_;
    view.blocked |= !decoded(entry, view, [&] { view.root = decode_peer(entry); });
  }
  const auto listed = [&](const std::vector<Entry>& range) { return !range.empty() && range[0].lease == lease_; };
  view.listing = listed(ranges[kSynced])     ? Listing::synced
                 : listed(ranges[kUnsynced]) ? Listing::unsynced
                                             : Listing::none;
  if (!with_members) return view;
  view.synced.emplace();
  for (const Entry& entry : ranges[kMembers]) decoded(entry, view, [&] { view.synced->push_back(decode_peer(entry)); });
  return view;
}

void Registry::list(Listing listing) {
  Json changes = Json::array();
  for (const Listing each : {Listing::synced, Listing::unsynced}) {
    changes.push_back(each == listing ? put(listing_key(each), encode_peer(self_), lease_) : remove(listing_key(each)));
  }
  call(gateway_, "/v3/kv/txn", {{"success", changes}}, succeeded);
}

bool Registry::commit(const View& view, const Proposal& proposal) {
  const std::string record_key = prefix_ + "timeline", seat_key = prefix_ + "root";
  const Json conditions = {unchanged(record_key, view.record_revision), unchanged(seat_key, view.root_revision)};
  Json changes = Json::array();
  if (proposal.record) changes.push_back(put(record_key, encode_record(*proposal.record)));
  if (proposal.seat == Proposal::Seat::take) changes.push_back(put(seat_key, encode_peer(self_), lease_));
  if (proposal.seat == Proposal::Seat::release) changes.push_back(remove(seat_key));
  return call(gateway_, "/v3/kv/txn", {{"compare", conditions}, {"success", changes}}, succeeded);
}

}  // namespace shardclock::cluster
