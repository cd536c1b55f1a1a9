#include <fmt/format.h>

#include <thread>

#include "engine/shm/clock_segment.h"
#include "engine/text/units.h"
#include "tools/shardclock/clock_readings.h"
#include "tools/shardclock/run_dir_option.h"
#include "tools/shardclock/terminal.h"
#include "tools/shardclock/top_view.h"
#include "tools/shardclock/word_wrap.h"

namespace shardclock {
namespace {

void draw(const std::vector<TopLine>& lines, size_t height) {
  constexpr const char* kStyleOfTone[] = {"0", "7", "1;32", "1;33", "1;31"};
  const char* no_color = std::getenv("NO_COLOR");
  const bool plain = no_color != nullptr && *no_color != '\0';
  std::string frame;
  for (size_t row = 0; row < height; ++row) {
    const TopLine line = row < lines.size() ? lines[row] : TopLine{};
    const Tone tone = plain && line.tone != Tone::heading ? Tone::plain : line.tone;
    frame +=
        fmt::format("\033[{}H\033[K\033[{}m{}\033[0m", row + 1, kStyleOfTone[static_cast<size_t>(tone)], line.text);
  }
  fmt::print("{}", frame);
  std::fflush(stdout);
}

class Top final : public Command {
 public:
  void declare(Arguments& arguments) override {
    declare_run_dir(arguments, run_dir_);
    arguments.option("--interval", "DURATION", "The time between two samples (1s)",
                     [this](const std::string& text) { interval_ = parse_duration(text, 10 * kMillisecond); });
    arguments.flag("--once", "Print one screen as plain text, as it does where there is no terminal", once_);
    arguments.footer("It only reads shared memory, so it costs the daemon nothing. Press q to quit.");
  }

  int run() override {
    run_dir_ = find_run_dir(run_dir_);
    view_.add(sample());
    once_ || !Terminal::available() ? print_once() : watch();
    return 0;
  }

 private:
  // Opened each time, because a run directory that is removed comes back with other files.
  TopSample sample() const {
    const OpenClock clock(run_dir_);
    TopSample sample{clock.reader().read(), clock.reader().publication().decay.heartbeat,
                     read_stats(*open_segment<CountersSegment>(run_dir_))};
    for (const ClockStatus& named : read_named_clocks(run_dir_)) {
      sample.clocks.push_back(
          {std::string(named.entry.name()), describe_clock(named), named.reading && named.reading.value.held.holding});
    }
    return sample;
  }

  void print_once() {
    std::this_thread::sleep_for(std::chrono::nanoseconds(interval_));
    view_.add(sample());
    for (const TopLine& line : view_.render(Terminal::Size{}.width, SIZE_MAX)) fmt::print("{}\n", line.text);
  }

  void watch() {
    const HostClock host;
    Terminal terminal;
    std::string fault;
    // The first comes early, so that there are rates to see at once.
    HostTime due = host.now() + std::min(interval_, 250 * kMillisecond);
    while (terminal.wait(due - host.now())) {
      if (host.now() >= due) {
        due = host.now() + interval_;
        fault = try_to_sample();
      }
      const auto [width, height] = Terminal::size();
      std::vector<TopLine> lines = fault.empty() ? view_.render(width, height) : std::vector<TopLine>();
      for (const std::string& line : word_wrap(fault, width)) lines.push_back({line, Tone::bad});
      draw(lines, height);
    }
  }

  std::string try_to_sample() {
    try {
      view_.add(sample());
      return {};
    } catch (const SystemError& error) {
      return error.what();
    }
  }

  Path run_dir_;
  Nanos interval_ = kSecond;
  bool once_ = false;
  TopView view_;
};

const bool kRegistered = register_command<Top>("top", "Watch the clock's state, rates, rejections and delays");

}  // namespace
}  // namespace shardclock
