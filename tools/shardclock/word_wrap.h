#pragma once

#include <sstream>
#include <string>
#include <vector>

namespace shardclock {

// A word that is longer than `width` has a line to itself.
inline std::vector<std::string> word_wrap(const std::string& text, size_t width) {
  std::vector<std::string> lines;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (lines.empty() || lines.back().size() + 1 + word.size() > width) {
      lines.push_back(word);
    } else {
      lines.back() += " " + word;
    }
  }
  return lines;
}

}  // namespace shardclock
