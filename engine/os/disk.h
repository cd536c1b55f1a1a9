// The files of one directory, behind an interface so that tests can cut the power between any two steps.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/os/directories.h"

namespace shardclock {

// Every step throws SystemError when it fails.
class Disk {
 public:
  // read() stops here: nothing that the daemon stores comes near it.
  static constexpr size_t kMaxFileSize = 64 * 1024;

  virtual ~Disk() = default;

  virtual std::string path_of(const std::string& name) const = 0;
  // Nothing, if there is no such file.
  virtual std::optional<std::string> read(const std::string& name) = 0;
  // Creates or overwrites a file, and waits until its contents are durable. Its name may not be yet.
  virtual void write(const std::string& name, std::string_view bytes) = 0;
  virtual void rename(const std::string& from, const std::string& to) = 0;
  // Waits until every name is durable.
  virtual void sync_names() = 0;

  // Creates a file if need be, and sets this much space aside for it. It does what it can, and never throws.
  virtual void reserve(const std::string& name, size_t size) = 0;
  // As write(), but into the space that an existing file already has.
  virtual void overwrite(const std::string& name, std::string_view bytes) = 0;
  // Swaps two names atomically. If `to` does not exist, it is a rename.
  virtual void exchange(const std::string& from, const std::string& to) = 0;

  // A crash at any point leaves the old contents or the new, and the new are durable on return. It keeps a spare file
  // beside `name`, with which it goes on working when the disk is full.
  void replace(const std::string& name, std::string_view bytes);
  // The error that has made replace() use a spare since the last call; otherwise empty.
  std::string take_lack_of_space() { return std::exchange(lack_of_space_, {}); }

 private:
  std::string lack_of_space_;
};

class DirectoryDisk final : public Disk {
 public:
  explicit DirectoryDisk(const OwnedDirectory& directory) : DirectoryDisk(directory.fd(), directory.path()) {}
  // For a directory that is only to be read, and so needs no lock. The descriptor outlives this.
  DirectoryDisk(int directory, Path path) : directory_(directory), path_(std::move(path)) {}

  std::string path_of(const std::string& name) const override { return path_ / name; }
  std::optional<std::string> read(const std::string& name) override;
  void write(const std::string& name, std::string_view bytes) override;
  void rename(const std::string& from, const std::string& to) override;
  void sync_names() override;
  void reserve(const std::string& name, size_t size) override;
  void overwrite(const std::string& name, std::string_view bytes) override;
  void exchange(const std::string& from, const std::string& to) override;

 private:
  Descriptor open_to_write(const std::string& name, int flags) const;

  int directory_;
  Path path_;
};

}  // namespace shardclock
