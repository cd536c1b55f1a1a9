#include "engine/replication/replica.h"

#include <bit>

namespace shardclock::cluster {
namespace {

// Long enough for the last chunks to have been acknowledged.
constexpr Nanos kResendAfter = 200 * kMillisecond;
// A turn must not take long, however many members are behind.
constexpr size_t kMaxChunksInTurn = 512;

}  // namespace

Replica::Replica(SharedState stored) : stored_version_(stored.version) { replace(std::move(stored)); }

void Replica::replace(SharedState next) {
  state_ = std::move(next);
  bytes_ = state_.exists() ? encode_shared_state(state_) : "";
  sent_at_.clear();
}

void Replica::receive(const Chunk& chunk) {
  if (chunk.version <= state_.version || chunk.index >= chunk.count || chunk.count > Chunk::kMaxCount) return;
  // The sender of a newer one may have died half way, so any other version starts afresh.
  if (chunk.version != assembling_ || chunk.count != chunks_.size()) {
    assembling_ = chunk.version;
    chunks_.assign(chunk.count, {});
    chunks_held_ = 0;
  }
  chunks_[chunk.index] = chunk.bytes;
  chunks_held_ |= uint64_t{1} << chunk.index;
  if (std::popcount(chunks_held_) < chunk.count) return;

  std::string whole;
  for (const std::string& piece : std::exchange(chunks_, {})) whole += piece;
  assembling_ = {};
  chunks_held_ = 0;
  try {
    SharedState next = decode_shared_state(whole, LaterVersion::read);
    if (next.version == chunk.version && next.timeline == chunk.timeline) replace(std::move(next));
  } catch (const std::invalid_argument&) {
    return;  // Its report goes on showing the old version, so the root names it among those that have not heard.
  }
}

void Replica::send_to_those_behind(Contacts& contacts, HostTime now) {
  std::erase_if(sent_at_, [&](const auto& sent) { return std::abs(now - sent.second) >= kResendAfter; });
  const auto count = static_cast<uint8_t>((bytes_.size() + Chunk::kSize - 1) / Chunk::kSize);
  size_t sent = 0;
  for (const Contact* contact : contacts.all()) {
    const Report& report = contact->report;
    if (report.timeline != state_.timeline || report.version >= state_.version || sent >= kMaxChunksInTurn) continue;
    if (!sent_at_.emplace(contact->host, now).second) continue;
    const uint64_t held = report.assembling == state_.version ? report.chunks_held : 0;
    for (uint8_t index = 0; index < count; ++index) {
      if ((held >> index & 1) != 0) continue;
      const std::string piece = bytes_.substr(index * Chunk::kSize, Chunk::kSize);
      contacts.send(contact->host, Chunk{state_.timeline, state_.version, index, count, piece}, now);
      ++sent;
    }
  }
}

void Replica::describe(Report& report) const {
  report.version = state_.version;
  report.stored_version = stored_version_;
  report.assembling = assembling_;
  report.chunks_held = chunks_held_;
}

}  // namespace shardclock::cluster
