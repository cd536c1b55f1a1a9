#include "net/run_dir/kept_segment.h"

#include <algorithm>

namespace shardclock {

DisposableSegment::DisposableSegment(const OwnedDirectory& run_dir, const SegmentFormat& format)
    : KeptSegment(format), mapped_(map_or_replace(run_dir, format)) {}

bool DisposableSegment::check_for_loss(const Path& run_dir) {
  return FileId::at(run_dir / format().name) != mapped_.file;
}

void DisposableSegment::restore(const OwnedDirectory& run_dir) { move_to_new_file(run_dir, format(), mapped_); }

CopiedSegment::CopiedSegment(const OwnedDirectory& run_dir, const SegmentFormat& format)
    : CopiedSegment(map_for_writing(run_dir, format), format) {}

CopiedSegment::CopiedSegment(MappedSegment first, const SegmentFormat& format)
    : KeptSegment(format), first_(first.memory.get()) {
  copies_.push_back({std::move(first)});
}

CopiedSegment::~CopiedSegment() {
  for (const Copy& copy : copies_) {
    if (copy.is_lost) format().withdraw(copy.mapped.memory.get());
  }
}

bool CopiedSegment::check_for_loss(const Path& run_dir) {
  const std::optional<FileId> present = FileId::at(run_dir / format().name);
  for (Copy& copy : copies_) {
    copy.is_lost = present != copy.mapped.file;
    if (!copy.is_lost) copy.guard.reset();  // It may have been moved away and back.
  }
  return std::all_of(copies_.begin(), copies_.end(), [](const Copy& copy) { return copy.is_lost; });
}

void CopiedSegment::guard_lost_files() {
  for (Copy& copy : copies_) {
    if (!copy.is_lost || copy.guard) continue;
    copy.guard = std::make_unique<ExitGuard>([&] { format().withdraw(copy.mapped.memory.get()); });
  }
}

void CopiedSegment::restore(const OwnedDirectory& run_dir) {
  // A sound file that was put there, such as a copy, may have readers already, so it is taken over.
  std::list<Copy> added, retired;
  const MappedSegment& mapped = added.emplace_back(Copy{map_or_replace(run_dir, format())}).mapped;
  const auto is_same_file = [&](const Copy& copy) { return copy.mapped.file == mapped.file; };
  if (std::any_of(copies_.begin(), copies_.end(), is_same_file)) return;

  const std::lock_guard lock(mutex_);
  format().copy(mapped.memory.get(), first_);
  copies_.splice(copies_.end(), added);
  if (copies_.size() <= kMaxCopies) return;
  retired.splice(retired.end(), copies_, std::next(copies_.begin()));
  format().withdraw(retired.front().mapped.memory.get());
}

}  // namespace shardclock
