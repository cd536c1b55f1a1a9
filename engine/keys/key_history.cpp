#include "engine/keys/key_history.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <sstream>

#include "engine/keys/operator_file.h"
#include "engine/text/trim.h"
#include "engine/text/units.h"
#include "engine/time/host_clock.h"

namespace shardclock {
namespace {

constexpr std::string_view kServed = "served", kRetired = "retired", kRetiredBefore = "retired-if-made-before";
constexpr size_t kFingerprintDigits = 16;
// Five years of daily rotation. It keeps the file well under the size that can be read.
constexpr size_t kMostEntries = 2000;

// The word differs from those that derive the token and member keys. The id has no part: a renumbered key is the same.
std::string fingerprint(const NumberedKey& key) {
  constexpr uint64_t kFingerprintWord = 3;
  return fmt::format("{:016x}", siphash(key.key, kFingerprintWord));
}

}  // namespace

KeyHistory KeyHistory::load(const Path& state_dir) {
  const Path path = state_dir / kFileName;
  std::error_code ignored;
  const bool stored = exists(path, ignored);
  KeyHistory history = parse(stored ? read_operator_file(path, "key history") : "", path);
  history.saved_ = stored;
  return history;
}

KeyHistory KeyHistory::parse(const std::string& text, const Path& path) {
  KeyHistory history;
  history.path_ = path;
  std::istringstream lines{std::string(without_byte_order_mark(text))};
  int number = 1;
  for (std::string whole; getline(lines, whole); ++number) {
    const std::string_view line = trim(whole), word = line.substr(0, line.find(' '));
    const std::string value(trim(line.substr(word.size())));
    if ((word == kServed || word == kRetired) && value.size() == kFingerprintDigits) {
      history.entries_.push_back({value, word == kRetired});
    } else if (word == kRetiredBefore && is_utc_text(value)) {
      history.retired_if_made_before_ = value;
    } else if (!line.empty() && !line.starts_with('#')) {
      throw std::runtime_error(
          fmt::format("{}, line {}: it is damaged; remove the line, or the file", path.string(), number));
    }
  }
  return history;
}

KeyHistory KeyHistory::for_successor(const Path& record, const ClusterKeys& also_served) {
  KeyHistory history = load(record.parent_path());
  if (struct stat status{}; !history.saved_ && stat(record.c_str(), &status) == 0) {
    history.retired_if_made_before_ = format_time(WallTime(to_nanos(status.st_mtim)));
  }
  if (!also_served.empty()) history.retired_if_made_before_.clear();
  history.add(also_served);
  for (Entry& entry : history.entries_) entry.retired = true;
  history.saved_ = false;
  return history;
}

const KeyHistory::Entry* KeyHistory::find(const NumberedKey& key) const {
  const auto found = std::ranges::find(entries_, fingerprint(key), &Entry::fingerprint);
  return found == entries_.end() ? nullptr : &*found;
}

void KeyHistory::check(const ClusterKeys& keys) const {
  for (const NumberedKey& key : keys) {
    const Entry* entry = find(key);
    if (entry != nullptr && entry->retired) {
      throw std::runtime_error(fmt::format(
          "key {} served an earlier timeline, whose expired sessions would work again on this one; make a new key "
          "file with `shardclock keygen`, or remove {} if this host is going back to that same timeline",
          key.id, path_.string()));
    }
    if (entry == nullptr && key.made < retired_if_made_before_) {
      throw std::runtime_error(fmt::format(
          "key {} may have served the earlier timeline, whose expired sessions would work again on this one; make a "
          "new key file with `shardclock keygen`, or remove {} if the key is new",
          key.id, path_.string()));
    }
  }
}

void KeyHistory::add(const ClusterKeys& keys) {
  for (const NumberedKey& key : keys) {
    if (find(key) != nullptr) continue;
    if (entries_.size() >= kMostEntries) entries_.erase(entries_.begin());
    entries_.push_back({fingerprint(key)});
    saved_ = false;
  }
}

void KeyHistory::retire(const KeyHistory& other) {
  retired_if_made_before_ = std::max(retired_if_made_before_, other.retired_if_made_before_);
  for (size_t i = other.entries_.size(); i-- > 0;) {
    const auto fingerprint = other.entries_[i].fingerprint;
    if (entries_.size() >= kMostEntries || std::ranges::count(entries_, fingerprint, &Entry::fingerprint) > 0) continue;
    entries_.insert(entries_.begin(), {fingerprint, true});
  }
  saved_ = false;
}

std::string KeyHistory::text() const {
  std::string text = "# Fingerprints of the keys that this timeline is served with, and of those that it refuses.\n";
  if (!retired_if_made_before_.empty()) text += fmt::format("{} {}\n", kRetiredBefore, retired_if_made_before_);
  for (const Entry& entry : entries_) {
    text += fmt::format("{} {}\n", entry.retired ? kRetired : kServed, entry.fingerprint);
  }
  return text;
}

void KeyHistory::save(Disk& disk) {
  if (saved_) return;
  disk.replace(kFileName, text());
  saved_ = true;
}

bool KeyHistory::retires_keys() const {
  return !retired_if_made_before_.empty() || std::ranges::any_of(entries_, &Entry::retired);
}

}  // namespace shardclock
