#pragma once

#include <string>

namespace shardclock::xdp {

// Something that makes XDP slower or keeps requests from it, in words for the log and for `doctor`.
struct Advice {
  std::string cause;
  std::string remedy;

  std::string text() const { return remedy.empty() ? cause : cause + "; " + remedy; }
  bool operator==(const Advice&) const = default;
};

}  // namespace shardclock::xdp
