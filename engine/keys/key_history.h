// Which cluster keys a state directory's timelines were served with.
//
// A session expires at a shard time. On a timeline that starts again from zero, or forks from an earlier moment, the
// same key would bring expired sessions back to life. So a timeline that replaces or forks another retires that one's
// keys. The file holds fingerprints, from which no key can be worked out.
#pragma once

#include <string>
#include <vector>

#include "engine/keys/key_file.h"
#include "engine/os/disk.h"

namespace shardclock {

class KeyHistory {
 public:
  static constexpr const char* kFileName = "key-history";

  // Reads a state directory without locking or changing it. Throws if the file is there and cannot be used.
  static KeyHistory load(const Path& state_dir);
  // `path` stands for the file in errors.
  static KeyHistory parse(const std::string& text, const Path& path);
  // The history that a timeline starts with when it replaces or forks the one whose record is at `record`.
  // `also_served` are keys that the operator says it was served with.
  static KeyHistory for_successor(const Path& record, const ClusterKeys& also_served = {});

  // Throws, with the cause and the remedy, if one of the keys is retired.
  void check(const ClusterKeys& keys) const;
  // Notes that the timeline is served with these keys, which may be none.
  void add(const ClusterKeys& keys);
  // Also refuses every key that `other` knows of.
  void retire(const KeyHistory& other);
  std::string text() const;
  // Writes the file, if it has changed. Throws SystemError.
  void save(Disk& disk);

  bool retires_keys() const;

 private:
  struct Entry {
    std::string fingerprint;
    bool retired = false;
  };

  const Entry* find(const NumberedKey& key) const;

  Path path_;
  std::vector<Entry> entries_;  // Oldest first.
  // Release 0.1.0 kept no history. Any key that was made before its last record may be one that it served with.
  std::string retired_if_made_before_;
  bool saved_ = false;
};

}  // namespace shardclock
