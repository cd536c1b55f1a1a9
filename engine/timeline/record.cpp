#include "engine/timeline/record.h"

#include <boost/crc.hpp>
#include <fmt/format.h>

#include <bit>
#include <cstring>

#include "engine/wire/bytes.h"

namespace shardclock {
namespace {

constexpr std::string_view kMagic = "SCLKLINE";
constexpr uint32_t kVersion = 1;

// The checksum is in the header and covers the version, so a damaged version is not mistaken for a newer one.
struct RecordFile {
  std::array<char, 8> magic;
  uint32_t checksum;  // CRC-32 of everything after it.
  uint32_t version;
  Record record;
};
static_assert(sizeof(RecordFile) == 296 && std::has_unique_object_representations_v<RecordFile>);

uint32_t checksum(std::string_view file) {
  file.remove_prefix(offsetof(RecordFile, version));
  boost::crc_32_type crc;
  crc.process_bytes(file.data(), file.size());
  return crc.checksum();
}

std::string_view bytes_of(const RecordFile& file) { return {reinterpret_cast<const char*>(&file), sizeof file}; }

bool plausible(const Record& record) {
  return record.timeline != 0 && record.tick_rate.valid() && record.mapping.plausible() &&
         record.reference.plausible() && in_time_range(record.mark.ns) && in_time_range(record.written.ns) &&
         in_time_range(record.suspended) && in_time_range(record.written_wall.ns / 2);
}

}  // namespace

Record Record::of(const Publication& publication, const BootId& boot, HostTime now) {
  const ShardTime time = publication.mapping.at(now);
  return {.timeline = publication.facts.timeline,
          .created = publication.created,
          .tick_rate = publication.facts.tick_rate,
          .root = publication.facts.root,
          .term = publication.facts.term,
          .mark = std::max(time + kLead, publication.durable_until),
          .written = time,
          .written_wall = WallTime(time.ns + publication.facts.utc_offset),
          .boot = boot,
          .suspended = publication.suspended,
          .mapping = publication.mapping};
}

std::string encode_record(const Record& record) {
  RecordFile file{.version = kVersion, .record = record};
  kMagic.copy(file.magic.data(), file.magic.size());
  file.checksum = checksum(bytes_of(file));
  return std::string(bytes_of(file));
}

Record decode_record(std::string_view bytes) {
  if (!kMagic.starts_with(bytes.substr(0, kMagic.size()))) throw std::invalid_argument("is not a timeline record");
  RecordFile file{};
  bytes.copy(reinterpret_cast<char*>(&file), sizeof file);
  const bool whole = bytes.size() >= offsetof(RecordFile, record) && file.checksum == checksum(bytes);
  if (whole && file.version > kVersion) {
    throw std::invalid_argument(
        fmt::format("is from a newer release (format version {}; this one reads {})", file.version, kVersion));
  }
  if (bytes.size() < sizeof file) {
    throw std::invalid_argument(fmt::format("is truncated ({} of {} bytes)", bytes.size(), sizeof file));
  }
  if (!whole) throw std::invalid_argument("is damaged (its checksum is wrong)");
  if (bytes.size() != sizeof file || file.version != kVersion || !plausible(file.record)) {
    throw std::invalid_argument("is damaged (it holds impossible values)");
  }
  return file.record;
}

std::optional<Record> load_record(Disk& disk) {
  const std::optional<std::string> bytes = disk.read(kRecordName);
  try {
    return bytes ? std::optional(decode_record(*bytes)) : std::nullopt;
  } catch (const std::invalid_argument& fault) {
    throw std::runtime_error(
        fmt::format("{} {}; restore it from a backup or run the release that wrote it, or give the timeline up with "
                    "`shardclock new-timeline`",
                    disk.path_of(kRecordName), fault.what()));
  }
}

void save_record(Disk& disk, const Record& record) { disk.replace(kRecordName, encode_record(record)); }

std::optional<std::string> retire_record(Disk& disk) {
  if (!disk.read(kRecordName)) return std::nullopt;
  for (int number = 1;; ++number) {
    const std::string name = fmt::format("{}.retired-{}", kRecordName, number);
    if (disk.read(name)) continue;
    disk.rename(kRecordName, name);
    disk.sync_names();
    return disk.path_of(name);
  }
}

}  // namespace shardclock
