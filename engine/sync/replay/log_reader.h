// Reads a log: CSV with named columns, as a program writes it or a spreadsheet saves it.
#pragma once

#include <cstdint>
#include <istream>
#include <optional>
#include <string>
#include <vector>

#include "engine/sync/replay/utf16_buffer.h"

namespace shardclock::sync {

// Throws the std::invalid_argument that names a line.
[[noreturn]] void fail_at(uint64_t line, const std::string& fault);

// Holds one line at a time. A fault in the log is a std::invalid_argument that names the line.
class LogReader {
 public:
  static constexpr size_t kLongestLine = 65'536;
  static constexpr uint64_t kMostLinesBeforeHeader = 1000;

  // Reads up to the header, which has these two or more names in any order, among any others.
  LogReader(std::istream& input, std::vector<std::string_view> names);

  // Moves to the next row, if there is one.
  bool next();
  uint64_t line() const { return line_number_; }
  // The row's cells. `column` is an index into the names.
  int64_t nanos(size_t column) const;
  std::optional<int64_t> nanos_if_any(size_t column) const;
  bool yes_or_no(size_t column) const;

 private:
  using Columns = std::vector<size_t>;

  bool read_line();
  void split(char separator);
  std::optional<Columns> find_columns() const;
  std::string_view cell_of(size_t column) const;
  [[noreturn]] void fail(const std::string& fault) const { fail_at(line_number_, fault); }

  std::streambuf* input_;
  std::optional<Utf16Buffer> utf16_;
  std::vector<std::string_view> names_;
  bool after_return_ = false;
  uint64_t lines_ended_ = 0;
  uint64_t line_number_ = 0;
  std::string line_;
  std::vector<std::string_view> cells_;
  char separator_ = ',';
  Columns columns_;
  size_t header_cells_ = 0;
};

}  // namespace shardclock::sync
