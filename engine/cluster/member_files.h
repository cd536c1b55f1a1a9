// A host's three files, and their way to the disk. One write is under way at a time.
#pragma once

#include "engine/replication/host_state.h"
#include "engine/replication/replica.h"
#include "engine/timeline/record_queue.h"

namespace shardclock::cluster {

// What a starting daemon finds in its state directory.
struct StoredFiles {
  std::optional<Record> record;
  HostState host;
  SharedState shared;

  // Throws, with the cause and the remedy, if any of them cannot be used.
  static StoredFiles load(Disk& disk) { return {load_record(disk), load_host_state(disk), load_shared_state(disk)}; }
};

// Throws std::runtime_error, with the remedy, if the record is a member's and `shardclock promote` has not been run.
void check_is_no_member(const StoredFiles& files);

// The files that have changed.
struct Write {
  std::string host_state;
  std::string shared_state;
  std::optional<Record> record;

  // The record goes last, since it permits what the others account for. Throws SystemError.
  void save(Disk& disk) const {
    if (!host_state.empty()) disk.replace(kHostStateFormat.name, host_state);
    if (!shared_state.empty()) disk.replace(kSharedStateFormat.name, shared_state);
    if (record) save_record(disk, *record);
  }
};

class FileQueue {
 public:
  explicit FileQueue(HostState stored) : stored_(std::move(stored)) {}

  std::optional<Write> take(const HostState& host, const Replica& replica, RecordQueue& records, HostTime now) {
    if (writing_) return std::nullopt;
    Write write{.record = records.take()};
    if (!write.record && std::abs(now - failed_at_) < RecordQueue::kRetryAfter) return std::nullopt;
    if (host.timeline != 0 && host != stored_) write.host_state = encode_host_state(host);
    if (replica.state().version != replica.stored_version()) write.shared_state = replica.bytes();
    if (!write.record && write.host_state.empty() && write.shared_state.empty()) return std::nullopt;
    writing_ = {host, replica.state().version, write.record.has_value()};
    return write;
  }

  void finish(bool durable, Replica& replica, RecordQueue& records, HostTime now) {
    if (!writing_) return;
    if (writing_->has_record) records.finish(durable);
    if (durable) {
      stored_ = std::move(writing_->host);
      replica.mark_stored(writing_->version);
    } else {
      failed_at_ = now;
    }
    writing_.reset();
  }

  const HostState& stored() const { return stored_; }

 private:
  struct Writing {
    HostState host;
    Version version;
    bool has_record = false;
  };

  HostState stored_;
  std::optional<Writing> writing_;
  HostTime failed_at_ = kNever;
};

}  // namespace shardclock::cluster
