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

  // A crash at any point leaves the old contents or the new, and the new are durable on return.
  void replace(const std::string& name, std::string_view bytes) {
    write(name + ".new", bytes);
    rename(name + ".new", name);
    sync_names();
  }
};

class DirectoryDisk final : public Disk {
 public:
  explicit DirectoryDisk(const OwnedDirectory& directory) : directory_(directory) {}

  std::string path_of(const std::string& name) const override { return directory_.path() / name; }
  std::optional<std::string> read(const std::string& name) override;
  void write(const std::string& name, std::string_view bytes) override;
  void rename(const std::string& from, const std::string& to) override;
  void sync_names() override;

 private:
  const OwnedDirectory& directory_;
};

}  // namespace shardclock
