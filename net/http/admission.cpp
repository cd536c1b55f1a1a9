#include "net/http/admission.h"

#include <utility>

namespace shardclock {
namespace {

// Loopback, and a proxy that names no player, speak for any number. They count under this, which is no network's key.
constexpr uint64_t kExempt = ~Source::kPrefix48;
// So large a share of the WebSockets may be waiting for their first answer, which gives a newcomer time to ask for it.
constexpr size_t kWebSocketsPerNewcomer = 16;

}  // namespace

Admission::Admission(Capacity capacity, size_t websockets_per_network)
    : websockets_per_network_(websockets_per_network) {
  set_capacity(capacity);
}

void Admission::set_capacity(Capacity capacity) {
  capacity_ = capacity;
  counters_.limit.set(capacity.total());
}

void Admission::connect(Entry& entry) {
  StageList &silent = in(Stage::connected), &requesting = in(Stage::requesting);
  StageList& longer = silent.size() > requesting.size() ? silent : requesting;
  const bool reserve_is_used = silent.size() + requesting.size() >= capacity_.requests;
  if (reserve_is_used && counters_.open.get() >= capacity_.total()) make_room(&longer.front(), Refusal::full);
  move(entry, Stage::connected);
  counters_.open.add();
}

void Admission::begin_request(Entry& entry) {
  StageList& requesting = in(Stage::requesting);
  if (requesting.size() >= capacity_.requests) make_room(&requesting.front(), Refusal::full);
  move(entry, Stage::requesting);
}

bool Admission::upgrade(Entry& entry, Source player, HostTime now) {
  const uint64_t network = player.loopback ? kExempt : player.network & Source::kPrefix48;
  const auto own = networks_.find(network);
  const size_t held = own == networks_.end() ? 0 : own->second.websockets.size();
  if (network != kExempt && held >= websockets_per_network_) {
    Entry& oldest = own->second.websockets.front();
    const bool useless = oldest.stage_ == Stage::unanswered || now - oldest.used_at_ >= kQuietAfter;
    if (!make_room(useless ? &oldest : nullptr, Refusal::network_full)) return false;
  } else if (in(Stage::unanswered).size() + in(Stage::answered).size() >= capacity_.websockets) {
    if (!make_room(least_useful(held, now), Refusal::full)) return false;
  }
  Network& joined = networks_[network];
  joined.key = network;
  NetworkList& list = joined.websockets;
  update_size(network, list.size(), list.size() + 1);
  list.push_back(entry);
  entry.network_ = &joined;
  entry.used_at_ = now;
  move(entry, Stage::unanswered);
  return true;
}

void Admission::answer(Entry& entry, HostTime now) {
  NetworkList& list = entry.network_->websockets;
  list.splice(list.end(), list, list.iterator_to(entry));
  entry.used_at_ = now;
  move(entry, Stage::answered);
}

void Admission::leave(Entry& entry) {
  if (entry.stage_ == Stage::outside) return;
  if (entry.stage_ >= Stage::unanswered) {
    NetworkList& list = entry.network_->websockets;
    const uint64_t network = entry.network_->key;
    update_size(network, list.size(), list.size() - 1);
    list.erase(list.iterator_to(entry));
    if (list.empty()) networks_.erase(network);
  }
  move(entry, Stage::outside);
  counters_.open.set(counters_.open.get() - 1);
}

void Admission::hand_over(Entry& from, Entry& to) {
  to.StageHook::swap_nodes(from);
  to.NetworkHook::swap_nodes(from);
  to.stage_ = std::exchange(from.stage_, Stage::outside);
  to.network_ = from.network_;
  to.used_at_ = from.used_at_;
}

std::optional<HostTime> Admission::evict_idle(HostTime cutoff) {
  std::optional<HostTime> earliest;
  for (StageList* list : {&in(Stage::unanswered), &in(Stage::answered)}) {
    while (!list->empty() && list->front().used_at_ <= cutoff) make_room(&list->front(), Refusal::idle);
    if (!list->empty() && (!earliest || list->front().used_at_ < *earliest)) earliest = list->front().used_at_;
  }
  return earliest;
}

void Admission::move(Entry& entry, Stage stage) {
  if (entry.stage_ != Stage::outside) in(entry.stage_).erase(in(entry.stage_).iterator_to(entry));
  if (stage != Stage::outside) in(stage).push_back(entry);
  entry.stage_ = stage;
}

bool Admission::make_room(Entry* victim, Refusal why) {
  counters_.count(why);
  if (victim == nullptr) return false;
  leave(*victim);
  victim->evicted();
  return true;
}

Admission::Entry* Admission::least_useful(size_t held_by_newcomer, HostTime now) {
  StageList& unanswered = in(Stage::unanswered);
  if (unanswered.size() > capacity_.websockets / kWebSocketsPerNewcomer) return &unanswered.front();
  for (StageList* list : {&unanswered, &in(Stage::answered)}) {
    if (!list->empty() && now - list->front().used_at_ >= kQuietAfter) return &list->front();
  }
  if (networks_by_size_.empty()) return nullptr;
  // By more than one, or two networks would take a place from each other for ever.
  const auto [size, network] = *networks_by_size_.rbegin();
  return size > held_by_newcomer + 1 ? &networks_.at(network).websockets.front() : nullptr;
}

// It reuses the node, so that leaving never allocates.
void Admission::update_size(uint64_t network, size_t before, size_t after) {
  if (network == kExempt) return;
  if (before == 0) {
    networks_by_size_.emplace(after, network);
    return;
  }
  auto node = networks_by_size_.extract({before, network});
  node.value().first = after;
  if (after > 0) networks_by_size_.insert(std::move(node));
}

}  // namespace shardclock
