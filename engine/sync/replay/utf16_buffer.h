// UTF-16 with a byte order mark, read as UTF-8.
#pragma once

#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <streambuf>
#include <system_error>

namespace shardclock::sync {

// Reading throws std::invalid_argument at bytes that are not UTF-16.
class Utf16Buffer final : public std::streambuf {
 public:
  explicit Utf16Buffer(std::streambuf& source) : source_(source), converter_(iconv_open("UTF-8", "UTF-16")) {
    if (converter_ == reinterpret_cast<iconv_t>(-1)) {
      throw std::system_error(errno, std::generic_category(), "cannot convert from UTF-16");
    }
  }
  Utf16Buffer(const Utf16Buffer&) = delete;
  ~Utf16Buffer() override { iconv_close(converter_); }

 private:
  static constexpr size_t kChunk = 4096;

  int_type underflow() override {
    // Half a character stays for the next chunk.
    waiting_ += source_.sgetn(raw_.data() + waiting_, static_cast<std::streamsize>(raw_.size() - waiting_));
    char *from = raw_.data(), *to = text_.data();
    size_t room = text_.size();
    const bool failed = iconv(converter_, &from, &waiting_, &to, &room) == static_cast<size_t>(-1);
    if (failed && to == text_.data()) throw std::invalid_argument("it starts as UTF-16, but is damaged or cut short");
    std::memmove(raw_.data(), from, waiting_);
    setg(text_.data(), text_.data(), to);
    return to == text_.data() ? traits_type::eof() : traits_type::to_int_type(text_[0]);
  }

  std::streambuf& source_;
  iconv_t converter_;
  std::array<char, kChunk> raw_;
  size_t waiting_ = 0;
  std::array<char, 2 * kChunk> text_;
};

}  // namespace shardclock::sync
