#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

namespace shardclock::sync {

// The last few values, oldest first.
template <class Value, size_t kCapacity>
class Recent {
 public:
  void push(const Value& value) {
    if (size_ == kCapacity) erase(0);
    values_[size_++] = value;
  }
  void erase(size_t index) {
    std::copy(begin() + index + 1, end(), begin() + index);
    --size_;
  }
  void clear() { size_ = 0; }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool full() const { return size_ == kCapacity; }
  Value* begin() { return values_.data(); }
  Value* end() { return begin() + size_; }
  const Value* begin() const { return values_.data(); }
  const Value* end() const { return begin() + size_; }
  Value& operator[](size_t index) { return values_[index]; }
  const Value& operator[](size_t index) const { return values_[index]; }

 private:
  std::array<Value, kCapacity> values_{};
  size_t size_ = 0;
};

// The mean of the middle two, or the middle one. Sorts `values`, which is not empty.
template <class Range>
auto median_of(Range&& values) {
  std::sort(values.begin(), values.end());
  const auto low = values[(values.size() - 1) / 2];
  return low + (values[values.size() / 2] - low) / 2;
}

}  // namespace shardclock::sync
