// Reads a log of exchanges: CSV with the columns t1, t2, t3 and t4, as `ping --log` writes it or a spreadsheet saves
// it.
#pragma once

#include <istream>
#include <optional>
#include <string>
#include <vector>

#include "engine/sync/exchange.h"

namespace shardclock::sync {

struct LogRow {
  Exchange exchange;
  uint64_t line = 0;
};

// Holds one line at a time. A fault in the log is a std::invalid_argument that names the line.
class LogReader {
 public:
  static constexpr size_t kLongestLine = 65'536;
  static constexpr uint64_t kMostLinesBeforeHeader = 1000;

  // Reads up to the header.
  explicit LogReader(std::istream& input);

  std::optional<LogRow> next();

 private:
  using Columns = std::array<size_t, 4>;

  int next_character();
  bool read_line();
  void split(char separator);
  std::optional<Columns> find_columns() const;
  int64_t value_of(size_t stamp) const;
  [[noreturn]] void fail(const std::string& fault) const;

  std::streambuf& input_;
  bool utf16_ = false;
  bool big_endian_ = false;
  bool after_return_ = false;
  uint64_t lines_ended_ = 0;
  uint64_t line_number_ = 0;
  std::string line_;
  std::vector<std::string_view> cells_;
  char separator_ = ',';
  Columns columns_{};
  size_t header_cells_ = 0;
};

}  // namespace shardclock::sync
