#include "net/cluster/registry.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "engine/text/whole_number.h"

namespace shardclock::cluster {
namespace {

using Json = nlohmann::json;

constexpr const char *kRecordKey = "timeline", *kSeatKey = "root", *kFactsKey = "facts";
constexpr const char *kSyncedFolder = "members/synced/", *kUnsyncedFolder = "members/unsynced/";
// A follower writes nothing, so only asking tells it that etcd is full.
constexpr Nanos kSpaceCheckPeriod = 5 * kSecond;

std::string encode_peer(const Peer& peer) { return fmt::format("{:08x} {}", peer.id, peer.address); }

// Throws std::invalid_argument, as decode_record() does. A later release may add words at the end.
Peer decode_peer(const etcd::Entry& entry) {
  constexpr size_t kDigits = 8;
  const std::string text = entry.value.substr(0, entry.value.find(' ', kDigits + 1));
  const auto id = whole_number<uint32_t>(text.substr(0, kDigits), 16);
  const std::string address = text.size() > kDigits && text[kDigits] == ' ' ? text.substr(kDigits + 1) : "";
  if (!id || address.empty() || !is_member_name(address)) throw std::invalid_argument("is not a host's id and address");
  if (entry.lease == 0) throw std::invalid_argument("has no lease, so it would outlive its host");
  return {*id, address};
}

std::string encode_facts(const ClusterFacts& facts) {
  Json json{{"timeline", facts.timeline}, {"root", facts.root},       {"keys", facts.keys},
            {"audience", facts.audience}, {"staging", facts.staging}, {"shared_state", facts.has_shared_state}};
  if (const std::optional<DatedOffset>& account = facts.account) {
    json["utc"] = {
        {"as_of", account->as_of.ns}, {"offset", account->offset.ns}, {"confirmed", account->offset.confirmed}};
  }
  return json.dump();
}

// No election needs them, and the root writes them again, so a value that cannot be read counts as none.
std::optional<ClusterFacts> decode_facts(const std::string& text) {
  try {
    const Json json = Json::parse(text);
    ClusterFacts facts{json.at("timeline"), json.at("root"),    json.at("keys"),
                       json.at("audience"), json.at("staging"), json.at("shared_state")};
    if (!json.contains("utc")) return facts;
    const Json& utc = json.at("utc");
    const Notice notice{ShardTime(utc.at("as_of").get<int64_t>()), {{utc.at("offset"), utc.at("confirmed")}}};
    if (notice.plausible()) facts.account = {notice.as_of, notice.downtime.settled};
    return facts;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

// Says whether `decode` took the entry. If not, the view names the first damage.
template <class Decode>
bool decoded(const etcd::Entry& entry, View& view, Decode&& decode) {
  try {
    decode();
    return true;
  } catch (const std::invalid_argument& fault) {
    if (!view.damage.empty()) return false;
    view.damage = fmt::format("{} {}", entry.key, fault.what());
    view.newer = dynamic_cast<const NewerFormat*>(&fault) != nullptr;
    return false;
  }
}

}  // namespace

Registry::Registry(const ClusterSettings& settings, Peer self)
    : client_(settings.etcd),
      self_(std::move(self)),
      prefix_(settings.etcd_prefix.substr(0, settings.etcd_prefix.find_last_not_of('/') + 1) + "/") {}

std::string Registry::listing_key(Listing listing) const {
  return fmt::format("{}{}{:08x}", prefix_, listing == Listing::synced ? kSyncedFolder : kUnsyncedFolder, self_.id);
}

void Registry::renew_lease() {
  if (lease_.id != 0 && client_.renew(lease_.id)) return;
  lease_ = {};
  try {
    lease_ = client_.grant(kLease);
    full_ = false;
  } catch (const etcd::NoSpace&) {
    full_ = true;
  }
}

View Registry::read(bool with_members) {
  renew_lease();
  if (const HostTime now = host_.now(); lease_.id != 0 && (full_ || now - space_checked_at_ > kSpaceCheckPeriod)) {
    full_ = client_.is_full();
    space_checked_at_ = now;
  }
  return read_keys(with_members);
}

View Registry::read_keys(bool with_members) {
  enum { kRecord, kSeat, kFacts, kOwnSynced, kOwnUnsynced, kSynced, kUnsynced };
  std::vector<etcd::Range> wanted = {{prefix_ + kRecordKey},
                                     {prefix_ + kSeatKey},
                                     {prefix_ + kFactsKey},
                                     {listing_key(Listing::synced)},
                                     {listing_key(Listing::unsynced)}};
  if (with_members) {
    for (const char* folder : {kSyncedFolder, kUnsyncedFolder}) wanted.push_back({prefix_ + folder, kPeers + 1});
  }
  const std::vector<std::vector<etcd::Entry>> ranges = client_.read(wanted);

  View view{.lease = std::max(lease_.length, kLease), .full = full_};
  for (const etcd::Entry& entry : ranges[kRecord]) {
    view.record_revision = entry.revision;
    view.blocked |= !decoded(entry, view, [&] { view.record = decode_shared_record(entry.value); });
  }
  for (const etcd::Entry& entry : ranges[kSeat]) {
    view.root_revision = entry.revision;
    view.seated = entry.lease == lease_.id;
    view.blocked |= !decoded(entry, view, [&] { view.root = decode_peer(entry); });
  }
  for (const etcd::Entry& entry : ranges[kFacts]) view.facts = decode_facts(entry.value);
  const auto listed = [&](int range) { return !ranges[range].empty() && ranges[range][0].lease == lease_.id; };
  view.listing = listed(kOwnSynced) ? Listing::synced : listed(kOwnUnsynced) ? Listing::unsynced : Listing::none;
  if (!with_members) return view;

  const auto peers_in = [&](int range) {
    std::vector<Peer> peers;
    for (const etcd::Entry& entry : ranges[range]) decoded(entry, view, [&] { peers.push_back(decode_peer(entry)); });
    return peers;
  };
  view.synced = peers_in(kSynced);
  view.unsynced = peers_in(kUnsynced);
  return view;
}

void Registry::list(Listing listing) {
  std::vector<etcd::Change> changes;
  for (const Listing each : {Listing::synced, Listing::unsynced}) {
    changes.push_back(each == listing ? etcd::Change{listing_key(each), encode_peer(self_), lease_.id}
                                      : etcd::Change{listing_key(each)});
  }
  client_.write({}, changes);
}

bool Registry::commit(const View& view, const Proposal& proposal) {
  const std::string record_key = prefix_ + kRecordKey, seat_key = prefix_ + kSeatKey;
  std::vector<etcd::Change> changes;
  if (proposal.record) changes.push_back({record_key, encode_record(*proposal.record)});
  if (proposal.facts) changes.push_back({prefix_ + kFactsKey, encode_facts(*proposal.facts)});
  if (proposal.seat == Proposal::Seat::take) changes.push_back({seat_key, encode_peer(self_), lease_.id});
  if (proposal.seat == Proposal::Seat::release) changes.push_back({seat_key});
  try {
    return client_.write({{record_key, view.record_revision}, {seat_key, view.root_revision}}, changes);
  } catch (const etcd::NoSpace&) {
    full_ = true;
    return false;
  }
}

void Registry::leave() {
  if (lease_.id != 0) client_.revoke(std::exchange(lease_, {}).id);
}

std::optional<View> Registry::create_timeline(const Record& record, const ClusterFacts& facts) {
  if (const View view = read_keys(false); view.record_revision != 0 || view.root_revision != 0) return view;
  if (commit({}, {.record = record, .facts = facts})) return std::nullopt;
  if (full_) throw etcd::NoSpace("etcd is full; compact and defragment it, and disarm its alarm");
  return read_keys(false);
}

}  // namespace shardclock::cluster
