// The compact encoding of what members send each other: unsigned LEB128 numbers, after one of the format's version.
// It has no checksum, because what carries it is signed or checksummed as a whole.
#pragma once

#include <string>
#include <vector>

#include "engine/game/game_clock.h"
#include "engine/game/stamp.h"

namespace shardclock {

class CompactWriter {
 public:
  static constexpr uint64_t kVersion = 1;
  static constexpr int kDigitBits = 7;
  static constexpr uint8_t kMore = 1 << kDigitBits;

  CompactWriter() { number(kVersion); }

  void number(uint64_t value) {
    for (; value >= kMore; value >>= kDigitBits) bytes_.push_back(static_cast<uint8_t>(value | kMore));
    bytes_.push_back(static_cast<uint8_t>(value));
  }
  // Zigzag, so that a small negative number is short too.
  void signed_number(int64_t value) { number(static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63)); }
  void text(std::string_view value) {
    number(value.size());
    for (const char letter : value) number(static_cast<uint8_t>(letter));
  }
  void rate(GameRate value) {
    number(value.numerator);
    number(value.denominator);
  }
  void ancestry(const Ancestry& value) {
    number(value.depth());
    for (const Stamp& fork : std::span(value.forks).first(value.depth())) {
      number(fork.id);
      number(fork.ns);
    }
  }

  std::vector<uint8_t> take() { return std::move(bytes_); }

 private:
  std::vector<uint8_t> bytes_;
};

// After the first fault every number reads as 0, so a decoder need only ask finish() at its end.
class CompactReader {
 public:
  explicit CompactReader(std::span<const uint8_t> bytes) : rest_(bytes) {
    const uint64_t version = number();
    if (version > CompactWriter::kVersion) error_ = GameError::newer_format;
    require(version == CompactWriter::kVersion);
  }

  bool require(bool condition) {
    if (!condition && error_ == GameError::none) error_ = GameError::damaged;
    return error_ == GameError::none;
  }

  uint64_t number(uint64_t most = UINT64_MAX) {
    uint64_t value = 0;
    for (int shift = 0; require(!rest_.empty() && shift < 64); shift += CompactWriter::kDigitBits) {
      const uint64_t digit = rest_[0] % CompactWriter::kMore;
      const bool last = rest_[0] < CompactWriter::kMore;
      rest_ = rest_.subspan(1);
      require(digit << shift >> shift == digit);
      value |= digit << shift;
      if (last) return require(value <= most && (digit != 0 || shift == 0)) ? value : 0;
    }
    return 0;
  }
  int64_t time(int64_t most = INT64_MAX) { return static_cast<int64_t>(number(most)); }
  int64_t signed_number() {
    const uint64_t zigzag = number();
    return static_cast<int64_t>(zigzag >> 1 ^ (0 - (zigzag & 1)));
  }
  bool flag() { return number(1) != 0; }
  std::string text(size_t longest) {
    std::string value(number(longest), '\0');
    for (char& letter : value) letter = static_cast<char>(number(UINT8_MAX));
    return value;
  }
  GameRate rate() {
    const GameRate value{static_cast<uint32_t>(number(UINT32_MAX)), static_cast<uint32_t>(number(UINT32_MAX))};
    require(value.valid() && value == value.in_lowest_terms());
    return value;
  }
  Ancestry ancestry() {
    Ancestry value;
    for (Stamp& fork : std::span(value.forks).first(number(Ancestry::kMaxDepth))) {
      fork = {number(), time()};
      require(fork.id != 0);
    }
    return value;
  }

  template <class Value>
  GameResult<Value> finish(const Value& value) {
    if (!require(rest_.empty())) return error_;
    return value;
  }

 private:
  std::span<const uint8_t> rest_;
  GameError error_ = GameError::none;
};

}  // namespace shardclock
