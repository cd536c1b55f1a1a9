// This host's copy of the shared state. Whoever sees that a contact's is older sends it the newer one, in chunks.
#pragma once

#include "engine/replication/contacts.h"

namespace shardclock::cluster {

class Replica {
 public:
  // `stored` is what the disk holds, and may not exist.
  explicit Replica(SharedState stored);

  const SharedState& state() const { return state_; }
  const std::string& bytes() const { return bytes_; }
  void replace(SharedState next);

  // The newest version that is on the disk.
  const Version& stored_version() const { return stored_version_; }
  void mark_stored(const Version& version) { stored_version_ = version; }

  void receive(const Chunk& chunk);
  void send_to_those_behind(Contacts& contacts, HostTime now);
  void describe(Report& report) const;

 private:
  SharedState state_;
  std::string bytes_;
  Version stored_version_;

  Version assembling_;
  std::vector<std::string> chunks_;
  uint64_t chunks_held_ = 0;
  // When each contact's report was last answered with chunks.
  std::map<uint32_t, HostTime> sent_at_;
};

}  // namespace shardclock::cluster
