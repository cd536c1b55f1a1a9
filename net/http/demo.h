// What the demo page asks for. Its files need emscripten to build and the server does not, so the server finds them
// when it starts.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "engine/os/directories.h"
#include "engine/shm/clock_status.h"
#include "net/http/page.h"

namespace shardclock {

class Demo {
 public:
  // share/shardclock/demo beside the program's own bin folder, in a build as in an installation.
  static Path installed_folder();

  // Gives the named clocks that anyone may see, and may throw SystemError.
  using Clocks = std::function<std::vector<ClockStatus>()>;

  // Reads every file now, so that no request reaches the disk. Without `clocks`, it tells nothing of any clock.
  explicit Demo(const Path& folder, Clocks clocks = {});

  SharedPage operator()(std::string_view path) const;

 private:
  Page clocks_page() const;

  std::map<std::string, SharedPage, std::less<>> pages_;
  Clocks clocks_;
};

}  // namespace shardclock
