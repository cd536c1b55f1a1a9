// A disk whose power can be cut at any step. It keeps only what POSIX promises.
#pragma once

#include <map>

#include "engine/os/disk.h"

namespace shardclock::test {

struct PowerCut {};

class FakeDisk final : public Disk {
 public:
  int steps_until_cut = -1;  // Negative: never. At 0, the next step throws PowerCut.
  bool full = false;
  bool can_reserve = false;  // Without it, no replace() succeeds on a full disk.

  std::string path_of(const std::string& name) const override { return "/state/" + name; }

  std::optional<std::string> read(const std::string& name) override {
    const auto found = names_.find(name);
    return found == names_.end() ? std::nullopt : std::optional(*found->second);
  }

  void write(const std::string& name, std::string_view bytes) override {
    step();
    std::shared_ptr<std::string>& file = names_[name];
    if (!file) file = std::make_shared<std::string>();
    file->clear();
    step();
    if (full) throw_errno(ENOSPC, "cannot write " + path_of(name));
    *file = bytes.substr(0, bytes.size() / 2);
    step();
    *file = bytes;
    step();
  }

  void rename(const std::string& from, const std::string& to) override {
    step();
    names_[to] = names_.at(from);
    names_.erase(from);
    step();
  }

  void sync_names() override {
    step();
    durable_names_ = names_;
    step();
  }

  void reserve(const std::string& name, size_t /*size*/) override {
    if (can_reserve && !full) names_.try_emplace(name, std::make_shared<std::string>());
  }

  void overwrite(const std::string& name, std::string_view bytes) override {
    if (!names_.contains(name)) throw_errno(ENOENT, "cannot write " + path_of(name));
    step();
    names_[name]->replace(0, bytes.size() / 2, bytes.substr(0, bytes.size() / 2));
    step();
    *names_[name] = bytes;
    step();
  }

  void exchange(const std::string& from, const std::string& to) override {
    if (!names_.contains(to)) return rename(from, to);
    step();
    std::swap(names_.at(from), names_.at(to));
    step();
  }

  // Names that were not synced may or may not have reached the disk.
  void lose_power(bool names_survive) {
    if (names_survive) durable_names_ = names_;
    names_ = durable_names_;
    steps_until_cut = -1;
  }

 private:
  void step() {
    if (steps_until_cut >= 0 && steps_until_cut-- == 0) throw PowerCut{};
  }

  std::map<std::string, std::shared_ptr<std::string>> names_, durable_names_;
};

}  // namespace shardclock::test
