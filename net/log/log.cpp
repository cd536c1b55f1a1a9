#include "net/log/log.h"

#include <poll.h>
#include <spdlog/details/os.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <condition_variable>
#include <deque>
#include <thread>

namespace shardclock {
namespace {

using namespace std::chrono_literals;

// An exit gives up on a pipe or terminal that takes nothing for kStall, and on any log after kLongestFinish.
constexpr std::chrono::milliseconds kStall = 200ms, kLongestFinish = 2s, kFinishPoll = 10ms;

bool is_writable(std::chrono::milliseconds patience) {
  pollfd output{.fd = STDERR_FILENO, .events = POLLOUT};
  return poll(&output, 1, static_cast<int>(patience.count())) > 0;
}

// Not through stdio, whose lock exit() would wait for.
bool write_whole(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(written);
    } else if (errno == EAGAIN || errno == EINTR) {
      is_writable(kStall);
    } else {
      return false;
    }
  }
  return true;
}

// spdlog's own asynchronous logger joins its thread at exit, which a stalled reader would hold up for good.
class QueueSink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  QueueSink()
      : base_sink(std::make_unique<spdlog::pattern_formatter>("%Y-%m-%dT%H:%M:%S.%eZ %^%l%$ %v",
                                                              spdlog::pattern_time_type::utc)) {}

  [[noreturn]] void write_for_ever() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return !lines_.empty(); });
      const uint64_t dropped = dropped_;
      const std::string text = report_of(dropped - reported_) + pop();
      is_writing_ = true;
      lock.unlock();
      const bool written = write_whole(text);
      lock.lock();
      is_writing_ = false;
      if (written) {
        reported_ = dropped;
      } else {
        ++dropped_;
      }
      changed_.notify_all();
    }
  }

  void finish(const std::string& last_line) {
    const auto deadline = std::chrono::steady_clock::now() + kLongestFinish;
    std::unique_lock lock(mutex_);
    if (!last_line.empty()) push(last_line);
    while (!changed_.wait_for(lock, kFinishPoll, [&] { return lines_.empty() && !is_writing_; })) {
      const size_t waiting = bytes_;
      lock.unlock();
      const bool writable = is_writable(kStall);
      lock.lock();
      if ((!writable && bytes_ == waiting) || std::chrono::steady_clock::now() > deadline) return;
    }
  }

  uint64_t dropped() {
    const std::lock_guard lock(mutex_);
    return dropped_;
  }

 private:
  void sink_it_(const spdlog::details::log_msg& message) override { push(line_of(message)); }
  void flush_() override {}

  std::string line_of(const spdlog::details::log_msg& message) {
    spdlog::memory_buf_t buffer;
    formatter_->format(message, buffer);
    std::string line(buffer.data(), buffer.size());
    if (has_colour_ && message.level >= spdlog::level::warn) {
      line.insert(message.color_range_end, "\033[m");
      line.insert(message.color_range_start, message.level == spdlog::level::warn ? "\033[1;33m" : "\033[1;31m");
    }
    return line;
  }

  std::string report_of(uint64_t dropped) {
    if (dropped == 0) return "";
    const std::string text =
        fmt::format("{} lines of this log were dropped: standard error did not take them", dropped);
    return line_of({"", spdlog::level::warn, text});
  }

  void push(std::string line) {
    bytes_ += line.size();
    lines_.push_back(std::move(line));
    for (; bytes_ > kLogQueueBytes && lines_.size() > 1; ++dropped_) pop();
    changed_.notify_all();
  }

  std::string pop() {
    std::string line = std::move(lines_.front());
    lines_.pop_front();
    bytes_ -= line.size();
    return line;
  }

  const bool has_colour_ = isatty(STDERR_FILENO) != 0 && spdlog::details::os::is_color_terminal();
  std::condition_variable changed_;
  std::deque<std::string> lines_;
  size_t bytes_ = 0;
  uint64_t dropped_ = 0;
  uint64_t reported_ = 0;
  bool is_writing_ = false;
};

QueueSink* started_sink = nullptr;  // Its thread owns it, and never ends.

}  // namespace

void start_log() {
  const auto sink = std::make_shared<QueueSink>();
  std::thread([sink] {
    pthread_setname_np(pthread_self(), "log");
    sink->write_for_ever();
  }).detach();
  started_sink = sink.get();
  spdlog::set_default_logger(std::make_shared<spdlog::logger>("shardclock", sink));
  std::atexit([] { finish_log(); });
}

void finish_log(const std::string& last_line) {
  if (started_sink != nullptr) {
    started_sink->finish(last_line);
  } else {
    write_whole(last_line);
  }
}

uint64_t dropped_log_lines() { return started_sink != nullptr ? started_sink->dropped() : 0; }

}  // namespace shardclock
