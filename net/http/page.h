#pragma once

#include <memory>
#include <string>

namespace shardclock {

struct Page {
  unsigned status = 200;
  std::string body;
  const char* type = "text/plain; charset=utf-8";
};

// Shared, so that a thousand slow readers of one page hold one copy of it.
using SharedPage = std::shared_ptr<const Page>;

inline SharedPage share(Page page) { return std::make_shared<const Page>(std::move(page)); }

}  // namespace shardclock
